import { execFileSync, spawn } from 'node:child_process';
import { createSocket } from 'node:dgram';
import { once } from 'node:events';
import { readFileSync, writeFileSync } from 'node:fs';
import { dirname } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import which from 'which';
import {
  COLOURED_PAGES,
  connectAgent,
  forThisTest,
  freePort,
  shownTo,
  upgradeStatus,
  watch,
} from '../support/fixtures.ts';
import { NGINX } from '../support/nginx.ts';
import { apiOf, startHostCommand } from '../support/rigs/host.ts';
import { temporaryFile } from '../support/rigs/replay.ts';
import { startSite } from '../support/site.ts';

const ADDRESSES = ['127.0.0.2', '127.0.0.3'];

/** Stands in for the cluster's DNS. It lists both hosts as ready whatever their state, as a stale answer would. */
async function startDns() {
  const server = createSocket('udp4').on('message', (query, { address, port }) => {
    const end = query.indexOf(0, 12) + 5;
    const pod = /host-(\d)/.exec(query.toString('latin1'))?.[1];
    const found = pod ? [ADDRESSES[pod]] : ADDRESSES;
    const header = Buffer.from([query[0], query[1], 0x81, 0x80, 0, 1, 0, found.length, 0, 0, 0, 0]);
    const answers = found.map((ip) =>
      Buffer.from([0xc0, 12, 0, 1, 0, 1, 0, 0, 0, 1, 0, 4, ...ip.split('.').map(Number)]),
    );
    server.send(Buffer.concat([header, query.subarray(12, end), ...answers]), port, address);
  });
  await once(server.bind(0, '127.0.0.1'), 'listening');
  onTestFinished(() => void server.close());
  return server.address().port;
}

/** The manifests' own nginx.conf, with only its addresses and folders changed. */
async function startRouter(hostPort) {
  const [file, port] = [temporaryFile('nginx.conf'), await freePort()];
  const configuration = readFileSync(new URL('../../deploy/kubernetes/nginx.conf', import.meta.url), 'utf8')
    .replaceAll('/tmp/', `${dirname(file)}/`)
    .replace('/dev/stdout', `${dirname(file)}/access.log`)
    .replace('kube-dns.kube-system.svc.cluster.local', `127.0.0.1:${await startDns()}`)
    .replace('listen 8080', `listen 127.0.0.1:${port}`)
    .replaceAll(':9223', `:${hostPort}`);
  writeFileSync(file, configuration);
  const nginx = spawn(NGINX, ['-c', file, '-g', 'master_process off;'], { stdio: 'inherit' });
  onTestFinished(() => void nginx.kill());
  const root = `http://127.0.0.1:${port}/`;
  await expect.poll(() => fetch(`${root}healthz`).then(({ status }) => status)).toBe(200);
  return root;
}

test.skipIf(!NGINX || process.platform !== 'linux')(
  'two hosts behind the router: create, watch, drain, and the loss of one',
  { timeout: 120_000 },
  async () => {
    const [site, port] = [await forThisTest(startSite(COLOURED_PAGES)), await freePort()];
    const hosts = await Promise.all(
      ADDRESSES.map((address, pod) =>
        startHostCommand([`--host=${address}`, `--port=${port}`, `--name=host-${pod}`, '--max-sessions=1']),
      ),
    );
    const api = apiOf(await startRouter(port), hosts[0].token);
    const create = () => api('POST', 'sessions', { url: `${site.url}/red` });
    const sessions = [await create(), await create()].sort((a, b) => a.id.localeCompare(b.id));
    expect(sessions.map(({ id }) => id.slice(0, 6))).toEqual(['host-0', 'host-1']);
    expect(await create()).toMatchObject({ status: 503, error: expect.stringMatching(/full/) });
    expect((await api('GET', 'hosts/host-1/sessions')).sessions).toMatchObject([{ id: sessions[1].id }]);
    const viewers = await Promise.all(sessions.map(({ url }) => watch(url)));
    for (const viewer of viewers) await expect.poll(() => shownTo(viewer)).toBe('red');

    hosts[0].child.kill('SIGTERM');
    await expect
      .poll(() => api('GET', 'hosts/host-0/readyz'))
      .toMatchObject({ reason: expect.stringMatching(/shutting down/) });
    const agent = await connectAgent(sessions[0].agentUrl);
    await agent.page.goto(`${site.url}/blue`);
    await expect.poll(() => shownTo(viewers[0])).toBe('blue');
    expect((await api('DELETE', `sessions/${sessions[0].id}`)).status).toBe(204);
    expect((await hosts[0].ended).exitCode).toBe(0);

    await api('DELETE', `sessions/${sessions[1].id}`);
    const next = await create();
    expect(next.id).toMatch(/^host-1-/);
    const viewer = await watch(next.url);
    hosts[1].child.kill('SIGKILL');
    await viewer.closed;
    expect(await create()).toMatchObject({ status: 503, error: expect.stringMatching(/No host has room/) });
    await expect.poll(hosts[1].sandbox.browserProcesses).toEqual([]);
    await startHostCommand([`--host=${ADDRESSES[1]}`, `--port=${port}`, '--name=host-1']);
    expect([await upgradeStatus(next.url), (await create()).status]).toEqual([410, 201]);
  },
);

test.skipIf(!which.sync('promtool', { nothrow: true }))(
  "a host's metrics pass promtool, and its counters outlive a session",
  async () => {
    const { api, url, token } = await startHostCommand();
    const session = await api('POST', 'sessions');
    await (await watch(session.url)).waitFor('frame');
    await api('DELETE', `sessions/${session.id}`);
    const input = await (await fetch(`${url}metrics?token=${token}`)).text();
    expect(execFileSync('promtool', ['check', 'metrics'], { input, encoding: 'utf8' })).toBe('');
    expect(input).toMatch(/^browser_stream_pictures_total [1-9]/m);
    expect(input).toMatch(/^browser_stream_sessions 0$/m);
  },
);
