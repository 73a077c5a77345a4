import { once } from 'node:events';
import { createServer } from 'node:http';
import { startProxy } from '@browser-stream/daemon';
import { CloseCode } from '@browser-stream/protocol';
import { describe, expect, onTestFinished, test, vi } from 'vitest';
import { WebSocket } from 'ws';
import { eventsOf, forThisTest, paint, portOf, shownTo, upgradeStatus, watch } from '../support/fixtures.ts';
import { showsExactly } from '../support/pictures.ts';
import { startRelay } from '../support/relay.ts';
import {
  daemon,
  exchangeFiles,
  remote,
  SECRET,
  startClient,
  startMock,
  streamColour,
  tokenFor,
  useDaemon,
  useSiteAndViewers,
  viewers,
} from '../support/rigs/proxy.ts';

useSiteAndViewers();

describe('with our daemon', () => {
  useDaemon();

  test('a proxy with the same secret carries exact pictures, input and files', async () => {
    const proxy = await forThisTest(startProxy(daemon.url, { secret: SECRET }));
    const attributes = `token="${await tokenFor('control')}"`;
    const viewer = await forThisTest(viewers.open(proxy.url, { attributes, host: 'dashboard.localhost' }));
    await paint(remote, 'lime');
    await expect.poll(() => showsExactly(viewer, remote)).toBe(true);
    await exchangeFiles(viewer.page, remote);
  });

  test('a proxy with a secret goes before a daemon with none', async () => {
    const proxy = await forThisTest(startProxy((await streamColour('blue')).url, { secret: SECRET }));
    const viewer = await watch(`${proxy.url}?ext=text.1,view.1&token=${await tokenFor('view')}`);
    expect(await viewer.waitFor('hello')).toMatchObject({ role: 'view', ext: ['view.1'] });
    await expect.poll(() => shownTo(viewer)).toBe('blue');
  });

  describe('mounted', () => {
    const ROLES = { 'user=owner': 'control', 'user=guest': 'view', 'user=mistake': true };
    async function authorize({ headers: { cookie } }) {
      if (cookie === 'user=crash') throw new Error('The database password is wrong.');
      return ROLES[cookie];
    }

    async function startHost(...streams) {
      const server = createServer((request, response) => {
        if (streams.some((stream) => stream.handleRequest(request, response))) return;
        response.writeHead(200, { 'Content-Type': 'text/html', 'Set-Cookie': 'user=owner' });
        response.end(`<title>Host</title><script src="${streams[0].viewerUrl}browser-stream.js"></script>
          <browser-stream src="${streams[0].url}"></browser-stream>`);
      });
      server.on('upgrade', (request, socket, head) => {
        if (!streams.some((stream) => stream.handleUpgrade(request, socket, head)))
          socket.end('HTTP/1.1 418 Not a stream\r\n\r\n');
      });
      await once(server.listen(0, '127.0.0.1'), 'listening');
      onTestFinished(() => server.close().closeAllConnections());
      return `127.0.0.1:${server.address().port}`;
    }

    test("several sessions share the host's port, and each takes only its own tokens", async () => {
      const one = await streamColour('blue', { mount: '/s/one', session: 'one', secret: SECRET });
      const two = await streamColour('yellow', { mount: 's/one-two/', session: 'two', secret: SECRET });
      const host = await startHost(one, two);
      const address = async (path, session) => `ws://${host}${path}?token=${await tokenFor('view', session)}`;
      const [first, second] = [await watch(await address('/s/one', 'one')), await watch(await address(two.url, 'two'))];
      await expect.poll(() => Promise.all([first, second].map(shownTo))).toEqual(['blue', 'yellow']);
      expect(await upgradeStatus(await address(two.url, 'one'))).toBe(401);
      expect(await upgradeStatus(await address('/s/', 'one'))).toBe(418);
      expect(await (await fetch(`http://${host}/s/one/healthz`)).json()).toEqual({ ok: true });
      expect((await fetch(`http://${host}/s/one?maxFps=1`)).url).toBe(`http://${host}/s/one/?maxFps=1`);

      await one.close();
      expect((await first.closed).code).toBe(CloseCode.Shutdown);
      expect(await (await fetch(`http://${host}/s/one/healthz`)).text()).toContain('<title>Host');
      await paint(two.page, 'lime');
      await expect.poll(() => shownTo(second)).toBe('lime');
    });

    test("the host's function gives the role, for a daemon and a proxy alike", async () => {
      const streams = [
        await streamColour('blue', { mount: '/daemon', authorize }),
        await forThisTest(startProxy((await startMock()).url, { mount: '/proxy', authorize })),
      ];
      const host = await startHost(...streams);
      for (const stream of streams) {
        const url = `ws://${host}${stream.url}?ext=`;
        const roleOf = async (cookie) => (await (await watch(url, { headers: { cookie } })).waitFor('hello')).role;
        expect([await roleOf('user=owner'), await roleOf('user=guest')]).toEqual(['control', 'view']);
        expect(await upgradeStatus(url)).toBe(401);
        expect(await upgradeStatus(url, { cookie: 'user=owner', origin: 'https://other.example' })).toBe(403);
        const own = { cookie: 'user=owner', host: 'app.example', origin: 'https://app.example' };
        expect(await upgradeStatus(url, own)).toBe(101);
        expect(await upgradeStatus(`${url}&token=${await stream.createToken({ role: 'view' })}`)).toBe(101);

        const get = (route, cookie) => fetch(`http://${host}${stream.url}${route}`, { headers: { cookie } });
        expect((await get('files/any', 'user=guest')).status).toBe(403);
        expect(await (await get('access', 'user=mistake')).text()).toContain("must return 'view', 'control'");
        const crashed = await get('access', 'user=crash');
        expect([crashed.status, await crashed.text()]).toEqual([500, expect.not.stringContaining('password')]);
      }
    });

    test("the host's page uses a mounted proxy by its path and a cookie, files included", async () => {
      const target = `${daemon.url}?token=${await tokenFor('control')}`;
      const host = await startHost(await forThisTest(startProxy(target, { mount: '/streams/a', authorize })));
      const page = await forThisTest(viewers.browser.newPage());
      await page.goto(`http://${host.replace('127.0.0.1', 'app.localhost')}/dashboard`);
      await exchangeFiles(page, remote);
    });
  });

  describe('heartbeats', () => {
    const heartbeatMs = 300;

    test('keep a still page connected through links that cut idle connections', async () => {
      const idleMs = 5 * heartbeatMs;
      const behind = (server) => forThisTest(startRelay(portOf(server.url), { idleMs }));
      const direct = await behind(await streamColour('blue', { heartbeatMs }));
      const quiet = await behind(await startMock());
      const proxied = await behind(await forThisTest(startProxy(quiet.url, { heartbeatMs })));
      const kept = [await watch(direct.url), await watch(proxied.url)];
      // Each of these gets no heartbeat, and lasts for one idle time.
      for (let round = 0; round < 2; round++) await (await watch(quiet.url)).closed;
      expect(kept.map(({ socket }) => socket.readyState)).toEqual([WebSocket.OPEN, WebSocket.OPEN]);
    });

    test('find a dead viewer, whose key then comes up', async () => {
      const stream = await streamColour('blue', { heartbeatMs });
      const relay = await forThisTest(startRelay(portOf(stream.url)));
      (await watch(relay.url)).send({ type: 'input_keyboard', eventType: 'keyDown', key: 'Shift', code: 'ShiftLeft' });
      await expect.poll(() => eventsOf(stream.page, 'keydown')).toHaveLength(1);
      relay.link.frozen = true;
      await expect.poll(() => eventsOf(stream.page, 'keyup')).toMatchObject([{ key: 'Shift' }]);
    });

    test('let a proxy find a dead viewer and a dead upstream', async () => {
      const mock = await startMock();
      const back = await forThisTest(startRelay(portOf(mock.url)));
      const proxy = await forThisTest(startProxy(back.url, { heartbeatMs }));
      const front = await forThisTest(startRelay(portOf(proxy.url)));
      await watch(front.url);
      const alive = await watch(proxy.url);
      front.link.frozen = true;
      await once(mock.peers[0].socket, 'close');
      expect(alive.socket.readyState).toBe(WebSocket.OPEN);
      back.link.frozen = true;
      expect((await alive.closed).code).toBe(CloseCode.UpstreamLost);
    });

    test.each(['daemon', 'proxy before a base server'])('let a client find a dead %s, and return', async (kind) => {
      const server = kind === 'daemon' ? daemon : await forThisTest(startProxy((await startMock()).url));
      const relay = await forThisTest(startRelay(portOf(server.url)));
      vi.useFakeTimers({ toFake: ['setInterval', 'clearInterval'] });
      onTestFinished(() => vi.useRealTimers());
      const client = startClient(relay.url, { token: await server.createToken({ role: 'view' }) });
      await new Promise((resolve) => client.on('pong', resolve));
      relay.link.frozen = true;
      vi.advanceTimersByTime(30_000);
      expect([client.state, client.error.message]).toEqual(['reconnecting', 'The stream stopped answering.']);
      relay.link.frozen = false;
      await new Promise((resolve) => client.on('hello', resolve));
    });
  });
});
