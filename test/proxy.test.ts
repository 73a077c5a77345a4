import { createHash, randomBytes } from 'node:crypto';
import { once } from 'node:events';
import { readFile } from 'node:fs/promises';
import { createServer } from 'node:http';
import { StreamClient } from '@browser-stream/client';
import { createToken, startDaemon, startProxy, streamPage } from '@browser-stream/daemon';
import { CloseCode } from '@browser-stream/protocol';
import { afterAll, beforeAll, beforeEach, describe, expect, onTestFinished, test, vi } from 'vitest';
import { WebSocket, WebSocketServer } from 'ws';
import {
  COLOURED_PAGES,
  colouredPage,
  connectAgent,
  eventsOf,
  paint,
  quietPeriod,
  shownTo,
  upgradeStatus,
  watch,
} from './fixtures.ts';
import { createSandbox } from './sandbox.ts';
import { metadata } from './support/fake-socket.ts';
import { NGINX, startNginx } from './support/nginx.ts';
import { showsExactly } from './support/pictures.ts';
import { connectViewer } from './support/raw-viewer.ts';
import { startRelay } from './support/relay.ts';
import { startServer } from './support/servers.ts';
import { startSite } from './support/site.ts';
import { startViewerBrowser } from './support/viewer.ts';

const SECRET = 'a secret for these tests';
const STATUS = { type: 'status', connected: true, screencasting: true, viewportWidth: 1, viewportHeight: 1 };
// Over the 1 MB that nginx takes by default.
const FILE = randomBytes(3 * 2 ** 20);
const FILES_PAGE = colouredPage('red', '<input type="file"><a href="/file" download="report.bin">Download</a>');

const sha256 = (bytes) => createHash('sha256').update(bytes).digest('hex');
const portOf = (url) => Number(new URL(url).port);
const tokenFor = (role, session) => createToken({ secret: SECRET, role, session });

let site, viewers;
beforeAll(async () => {
  site = await startSite({ ...COLOURED_PAGES, '/files': FILES_PAGE, '/file': (_, response) => response.end(FILE) });
  viewers = await startViewerBrowser();
});
afterAll(() => Promise.all([viewers?.close(), site?.close()]));

async function forThisTest(starting) {
  const started = await starting;
  onTestFinished(() => started.close());
  return started;
}

function startClient(url, options) {
  const client = new StreamClient(url, { WebSocket, ...options });
  onTestFinished(() => client.close());
  return client;
}

/** A stream server that a test plays by hand. While `down` is set, it cuts every new connection. */
async function startMock() {
  const server = createServer((_, response) => response.writeHead(404).end());
  const sockets = new WebSocketServer({ server });
  const mock = { peers: [], down: false, attempts: 0 };
  server.on('connection', (socket) => (mock.attempts++, mock.down && socket.destroy()));
  sockets.on('connection', (socket, request) => {
    const peer = { socket, request, received: [], send: (message) => socket.send(JSON.stringify(message)) };
    socket.on('message', (data) => peer.received.push(JSON.parse(data)));
    mock.peers.push(peer);
    peer.send(STATUS);
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => (sockets.clients.forEach((socket) => socket.terminate()), void server.close()));
  return Object.assign(mock, { url: `ws://127.0.0.1:${server.address().port}/` });
}

/** A person uploads a file to the remote page and saves one from it, through the element on `page`. */
async function exchangeFiles(page, remote) {
  const canvas = page.locator('browser-stream canvas');
  async function click(target) {
    const [{ x, y, height }, box] = [await target.boundingBox(), await canvas.boundingBox()];
    const scale = box.width / (await remote.evaluate('innerWidth'));
    await canvas.click({ position: { x: (x + 10) * scale, y: (y + height / 2) * scale } });
  }
  // Playwright starts to intercept pickers a moment after its first listener, which a click could beat.
  page.on('filechooser', () => {});
  await remote.goto(`${site.url}/files`);
  // Chromium ignores input until a page has painted.
  await remote.evaluate(() => new Promise((resolve) => requestAnimationFrame(() => requestAnimationFrame(resolve))));
  await page.waitForFunction(() => document.querySelector('browser-stream').client?.frame);
  const [chooser] = await Promise.all([page.waitForEvent('filechooser'), click(remote.locator('input'))]);
  await chooser.setFiles({ name: 'sent.bin', mimeType: 'application/octet-stream', buffer: FILE });
  await page.getByRole('dialog').waitFor({ state: 'detached' });
  const uploaded = await remote.locator('input').evaluate(async ({ files: [file] }) => {
    return [...new Uint8Array(await crypto.subtle.digest('SHA-256', await file.arrayBuffer()))];
  });
  expect(Buffer.from(uploaded).toString('hex')).toBe(sha256(FILE));

  await click(remote.getByText('Download'));
  const [download] = await Promise.all([
    page.waitForEvent('download'),
    page.getByRole('link', { name: 'Save' }).last().click(),
  ]);
  expect([download.suggestedFilename(), sha256(await readFile(await download.path()))]).toEqual([
    'report.bin',
    sha256(FILE),
  ]);
}

describe('the proxy', () => {
  let mock, proxy;
  const connect = async (role, query = '') => watch(`${proxy.url}?${query}&token=${await tokenFor(role)}`);
  beforeEach(async () => {
    mock = await startMock();
    proxy = await forThisTest(startProxy(`${mock.url}path?kept=1`, { secret: SECRET }));
  });

  test('passes on the settings, and neither the token nor the headers', async () => {
    expect(await upgradeStatus(proxy.url)).toBe(401);
    expect(mock.attempts).toBe(0);
    const query = `pacing=ack&maxFps=5&ext=tiles.1,files.1&other=1&token=${await tokenFor('view')}`;
    await watch(`${proxy.url}?${query}`, { origin: 'https://example.com', headers: { cookie: 'id=1' } });
    const { url, headers } = mock.peers[0].request;
    expect([url, headers.origin, headers.cookie]).toEqual([
      '/path?kept=1&pacing=ack&maxFps=5&ext=tiles.1',
      undefined,
      undefined,
    ]);
  });

  test("passes on the viewer's acks, and makes none", async () => {
    const viewer = await connect('control', 'pacing=ack');
    mock.peers[0].send({ type: 'frame', seq: 7, data: '', metadata: metadata(1, 1) });
    await viewer.waitFor('frame');
    const sent = [
      { type: 'config', maxFps: 3 },
      { type: 'ack', seq: 7 },
    ];
    sent.forEach(viewer.send);
    await expect.poll(() => mock.peers[0].received).toEqual(sent);
  });

  test('leaves the backlog of a viewer that does not read with the upstream', async () => {
    const viewer = await connect('control');
    viewer.socket.pause();
    const [{ socket, send }] = mock.peers;
    const data = 'A'.repeat(2 ** 20);
    for (let seq = 1; seq <= 64; seq++) send({ type: 'frame', seq, data, metadata: metadata(1, 1) });
    await quietPeriod(700);
    // The kernel's buffers take the first few.
    expect(socket.bufferedAmount).toBeGreaterThan(16 * data.length);
    viewer.socket.resume();
    await viewer.waitFor('frame', ({ seq }) => seq === 64);
  });

  test('holds the view role to its lists, whatever the upstream takes or sends', async () => {
    const viewer = await connect('view', 'ext=text.1,files.1');
    const [upstream] = mock.peers;
    const allowed = [
      { type: 'config', maxFps: 3 },
      { type: 'ack', seq: 1 },
    ];
    viewer.click(1, 1);
    [{ type: 'navigate', url: 'about:blank' }, { type: 'made_up' }, ...allowed].forEach(viewer.send);
    await expect.poll(() => upstream.received).toEqual(allowed);
    [
      { type: 'clipboard', text: 'private' },
      { type: 'download', id: 1, name: 'private', state: 'ready', bytes: 1, totalBytes: 1 },
      { type: 'made_up', text: 'private' },
      { type: 'url', url: 'about:blank' },
    ].forEach(upstream.send);
    await viewer.waitFor('url');
    expect(viewer.messages).toMatchObject([{ type: 'hello', role: 'view' }, STATUS, { type: 'url' }]);
    expect((await fetch(`${proxy.viewerUrl}files/any?token=${await tokenFor('view')}`)).status).toBe(403);
  });

  test('lets go of what a vanished viewer held, then of its upstream connection', async () => {
    const viewer = await connect('control');
    const [{ socket, received }] = mock.peers;
    viewer.send({ type: 'input_keyboard', eventType: 'keyDown', key: 'Shift', code: 'ShiftLeft' });
    await once(socket, 'message');
    await Promise.all([viewer.close(), once(socket, 'close')]);
    expect(received).toMatchObject([{ eventType: 'keyDown' }, { eventType: 'keyUp', code: 'ShiftLeft' }]);
  });

  test("ends a connection with the upstream's reason, or with its token", async () => {
    const [first, second] = [await connect('view'), await connect('view')];
    const third = await watch(`${proxy.url}?token=${await proxy.createToken({ role: 'view', ttlMs: 1500 })}`);
    mock.peers[0].socket.close(CloseCode.Idle, 'Idle.');
    mock.peers[1].socket.terminate();
    expect(await Promise.all([first.closed, second.closed, third.closed])).toMatchObject([
      { code: CloseCode.Idle, reason: 'Idle.' },
      { code: CloseCode.UpstreamLost },
      { code: CloseCode.TokenExpired },
    ]);
  });

  test('reports an upstream that is down as an outage, which a client waits out', async () => {
    const health = async () => (await fetch(`${proxy.viewerUrl}healthz`)).status;
    expect(await health()).toBe(200);
    mock.down = true;
    const token = await tokenFor('view');
    expect([await health(), await upgradeStatus(`${proxy.url}?token=${token}`)]).toEqual([503, 502]);
    const client = startClient(proxy.url, { token });
    await expect.poll(() => client.error?.message).toContain('behind the proxy cannot be reached');
    const [attempts, errors] = [mock.attempts, []];
    client.on('error', (error) => errors.push(error));
    await expect.poll(() => mock.attempts).toBeGreaterThan(attempts);
    mock.down = false;
    await expect.poll(() => client.state).toBe('live');
    expect(errors).toEqual([]);
  });

  test('says so when the upstream refuses it, and takes a token in its address', async () => {
    const refused = await forThisTest(startProxy(proxy.url));
    const client = startClient(refused.url);
    await expect.poll(() => client.error?.message).toContain('HTTP 401. Give the proxy the same secret');
    expect(client.state).toBe('connecting');
    const admitted = await forThisTest(startProxy(`${proxy.url}?token=${await tokenFor('view')}`));
    expect((await (await watch(`${admitted.url}?ext=`)).waitFor('hello')).role).toBe('view');
  });

  test('runs as a command, which signs its own tokens and can be closed', async () => {
    const sandbox = createSandbox();
    onTestFinished(sandbox.remove);
    const running = sandbox.start(['--json', 'proxy', String(portOf(mock.url)), '--allow-origin', 'https://a.example']);
    await expect.poll(() => running.output.stdout).toContain('\n');
    const url = `ws://127.0.0.1:${JSON.parse(running.output.stdout).data.port}/`;
    expect(await upgradeStatus(url, { origin: 'https://a.example' })).toBe(101);
    expect(await upgradeStatus(url, { origin: 'https://b.example' })).toBe(403);
    const { data } = await sandbox.json(['token', '--role', 'view']);
    const viewer = await watch(`${url}?token=${data.token}`, { origin: 'https://b.example' });
    expect((await sandbox.run(['close'])).exitCode).toBe(0);
    expect([(await viewer.closed).code, (await running.ended).exitCode]).toEqual([CloseCode.Shutdown, 0]);
  });
});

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

describe('with our daemon', () => {
  let daemon, agent, remote;
  beforeAll(async () => {
    daemon = await startDaemon({ url: `${site.url}/red`, secret: SECRET });
    agent = await connectAgent(daemon.cdpUrl());
    remote = agent.page;
  });
  afterAll(async () => {
    await agent?.close();
    await daemon?.close();
  });

  /** Streams a page of its own, so that a test can choose the options without starting a browser. */
  async function streamColour(colour, options) {
    const page = await forThisTest(viewers.browser.newPage());
    await page.goto(`${site.url}/${colour}`);
    return { page, ...(await forThisTest(streamPage(page, options))) };
  }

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

  describe.skipIf(!NGINX)(`behind the manual's nginx${NGINX ? '' : ' (skipped: nginx is not installed)'}`, () => {
    const statusOf = (url, { ca }) =>
      connectViewer(url, { ca }).then(
        (viewer) => viewer.close().then(() => 101),
        ({ message }) => Number(/\d{3}$/.exec(message)),
      );

    test('the viewer page works over TLS under a prefix, and no token is logged', async () => {
      const [nginx, token] = [await forThisTest(startNginx(portOf(daemon.url))), await tokenFor('control')];
      expect(await statusOf(nginx.url, nginx)).toBe(401);
      const page = await forThisTest(viewers.browser.newPage({ ignoreHTTPSErrors: true }));
      await page.goto(`${nginx.viewerUrl.slice(0, -1)}?token=${token}`);
      await exchangeFiles(page, remote);
      expect(await page.evaluate(async () => (await fetch('healthz')).json())).toEqual({ ok: true });
      expect(nginx.logs()).toMatch(/PUT \/browsers\/checkout\/files\/\S+ 204/);
      expect(nginx.logs()).not.toContain(token);
    });

    test('a daemon that was given no secret is not opened to the world', async () => {
      const stream = await streamColour('blue');
      const nginx = await forThisTest(startNginx(portOf(stream.url)));
      expect(await statusOf(nginx.url, nginx)).toBe(403);
      expect(await statusOf(`${nginx.url}?token=${await stream.createToken({ role: 'view' })}`, nginx)).toBe(101);
    });

    test('an outage puts no token in a log', async () => {
      const mock = Object.assign(await startMock(), { down: true });
      const [nginx, token] = [await forThisTest(startNginx(portOf(mock.url))), await tokenFor('control')];
      expect(await statusOf(`${nginx.url}?token=${token}`, nginx)).toBe(502);
      await expect.poll(nginx.logs).toContain(' 502 ');
      expect(nginx.logs()).not.toContain(token);
    });
  });
});
