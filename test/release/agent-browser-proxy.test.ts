import { startProxy } from '@browser-stream/daemon';
import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { connectAgent, eventsOf, forThisTest, paint, shownTo, watch } from '../support/fixtures.ts';
import { SECRET, site, tokenFor, useSiteAndViewers, viewers } from '../support/rigs/proxy.ts';
import { startServer } from '../support/servers.ts';

useSiteAndViewers();

describe('before agent-browser 0.41.2', () => {
  let server, agent, proxy;
  const connect = async (role, query = '', { url } = proxy) => watch(`${url}?${query}&token=${await tokenFor(role)}`);
  beforeAll(async () => {
    server = await startServer('agent-browser@0.41.2', { url: `${site.url}/red` });
    agent = await connectAgent(await server.cdpUrl());
    agent.page = agent.context.pages().find((page) => page.url().endsWith('/red'));
    proxy = await startProxy(server.url, { secret: SECRET });
  });
  afterAll(async () => {
    await Promise.all([proxy?.close(), agent?.close()]);
    await server?.close();
  });

  test('the element on another origin sees and drives it, and the view role only sees', async () => {
    const watcher = await connect('view', 'ext=heartbeat.1');
    await expect.poll(() => shownTo(watcher)).toBe('red');
    watcher.click(10, 10);
    watcher.send({ type: 'ping', sentAt: 1 });
    await watcher.waitFor('pong');
    const attributes = `token="${await tokenFor('control')}"`;
    const viewer = await forThisTest(viewers.open(proxy.url, { attributes, host: 'dashboard.localhost' }));
    await viewer.click({ x: 300, y: 200 });
    await expect.poll(() => eventsOf(agent.page, 'mouseup')).toMatchObject([{ x: expect.closeTo(300, -1) }]);
    expect((await fetch(`${proxy.viewerUrl}healthz`)).status).toBe(200);
  });

  test('ack pacing reaches from end to end', async () => {
    const [paced, pushed] = [await connect('view', 'pacing=ack'), await connect('view')];
    const { seq } = await paced.waitFor('frame');
    await paint(agent.page, 'blue');
    await expect.poll(() => shownTo(pushed)).toBe('blue');
    expect(paced.all('frame')).toHaveLength(1);
    paced.send({ type: 'ack', seq });
    await expect.poll(() => shownTo(paced)).toBe('blue');
  });

  test('commands and results are withheld, unless the proxy is asked and the viewer has control', async () => {
    const passing = await forThisTest(startProxy(server.url, { secret: SECRET, passCommands: true }));
    const told = await connect('control', '', passing);
    const untold = [await connect('control'), await connect('view', '', passing)];
    await server.cli('eval', '"hunter" + 2');
    await told.waitFor('command', ({ action }) => action === 'evaluate');
    await told.waitFor('result', ({ data }) => JSON.stringify(data).includes('hunter2'));
    await server.cli('eval', 'console.log("last")');
    for (const viewer of untold) {
      await viewer.waitFor('console', ({ text }) => text.includes('last'));
      expect(['command', 'result'].flatMap(viewer.all)).toEqual([]);
    }
  });
});
