import { createHmac } from 'node:crypto';
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { StreamClient } from '@browser-stream/client';
import { createToken } from '@browser-stream/daemon';
import { CloseCode, EXTENSIONS } from '@browser-stream/protocol';
import { decodeJwt, SignJWT, UnsecuredJWT } from 'jose';
import { afterAll, beforeAll, describe, expect, onTestFinished, test } from 'vitest';
import { WebSocket } from 'ws';
import { connectAgent, eventsOf, paint, shownTo, upgradeStatus, watch } from '../support/fixtures.ts';
import { startRelay } from '../support/relay.ts';
import { sandbox, SECRET, serve, useSandboxAndViewers, viewers } from '../support/rigs/access.ts';
import { createSandbox } from '../support/sandbox.ts';

const EVERYTHING = `ext=${EXTENSIONS.filter((name) => name !== 'tiles.1' && name !== 'video.1')}`;

const inSeconds = (seconds) => Math.floor(Date.now() / 1000) + seconds;
const claims = (more) => ({ session: 'shop', role: 'control', exp: inSeconds(600), ...more });
const sign = (payload, secret = SECRET, alg = 'HS256') =>
  new SignJWT(payload).setProtectedHeader({ alg }).sign(Buffer.from(secret));
const tokenFor = (role, ttlMs) => createToken({ secret: SECRET, session: 'shop', role, ttlMs });

useSandboxAndViewers();

function startClient(url, options) {
  const client = new StreamClient(url, { WebSocket, ...options });
  onTestFinished(() => client.close());
  const errors = [];
  client.on('error', (error) => errors.push(error.message));
  return { client, errors };
}

describe('with a secret', () => {
  let daemon, agent;
  const connect = async (role, query = EVERYTHING) => watch(`${daemon.url}?${query}&token=${await tokenFor(role)}`);
  beforeAll(async () => {
    daemon = await serve(['--session', 'shop', '--allow-origin', 'https://example.com'], {
      BROWSER_STREAM_SECRET: SECRET,
    });
    agent = await connectAgent((await sandbox.json(['--session', 'shop', 'get', 'cdp-url'])).data.cdpUrl);
  });
  afterAll(() => agent?.close());

  test.each([
    ['no token', () => '', /needs a token/],
    ['text that is no token', () => 'a.b.c', /not valid/],
    ['another secret', () => sign(claims(), 'another secret'), /not valid/],
    ['another algorithm', () => sign(claims(), SECRET, 'HS512'), /not valid/],
    ['no signature', () => new UnsecuredJWT(claims()).encode(), /not valid/],
    ['no expiry', () => sign(claims({ exp: undefined })), /not valid/],
    ['a past expiry', () => sign(claims({ exp: inSeconds(-1) })), /expired/],
    ['another session', () => sign(claims({ session: 'default' })), /another session/],
    ['an unknown role', () => sign(claims({ role: 'owner' })), /no role/],
  ])('%s gets 401, on the stream and for files', async (_, make, reason) => {
    const query = `?token=${await make()}`;
    expect(await upgradeStatus(daemon.url + query)).toBe(401);
    expect(await upgradeStatus(daemon.url + query, { origin: 'https://example.com' })).toBe(401);
    for (const route of ['access', 'files/unknown']) {
      const response = await fetch(daemon.viewerUrl + route + query);
      expect([response.status, await response.text()]).toEqual([401, expect.stringMatching(reason)]);
    }
  });

  test('any backend can make a token: with a JWT library, or with a bare HMAC', async () => {
    const encode = (part) => Buffer.from(JSON.stringify(part)).toString('base64url');
    const body = `${encode({ alg: 'HS256' })}.${encode(claims({ sub: 'user-7' }))}`;
    const bare = `${body}.${createHmac('sha256', SECRET).update(body).digest('base64url')}`;
    for (const token of [await sign(claims()), bare])
      expect(await upgradeStatus(`${daemon.url}?token=${token}`, { origin: 'https://any.example' })).toBe(101);
  });

  test('the token command needs only the secret', async () => {
    const elsewhere = createSandbox({ BROWSER_STREAM_SECRET: SECRET });
    onTestFinished(elsewhere.remove);
    const { data } = await elsewhere.json(['token', '--session', 'shop', '--role', 'view', '--ttl', '2h']);
    const { exp, iat, ...rest } = decodeJwt(data.token);
    expect([rest, Math.round((exp - iat) / 60)]).toEqual([{ session: 'shop', role: 'view' }, 120]);
    expect(await upgradeStatus(`${daemon.url}?token=${data.token}`)).toBe(101);
  });

  test('the script, the viewer page and /healthz are open', async () => {
    const get = (route) => fetch(daemon.viewerUrl + route, { headers: { origin: 'https://any.example' } });
    expect(await (await get('healthz')).json()).toEqual({ ok: true });
    expect(await (await get('browser-stream.js')).text()).toContain('customElements');
    expect(await (await get('')).text()).toContain('<browser-stream');
  });

  test('a file:// page gets in with a token', async () => {
    const file = join(sandbox.home, 'host.html');
    writeFileSync(
      file,
      `<script src="${daemon.viewerUrl}browser-stream.js"></script>
      <browser-stream id="stream" src="${daemon.url}" token="${await tokenFor('view')}"></browser-stream>`,
    );
    const page = await viewers.browser.newPage();
    onTestFinished(() => page.close());
    await page.goto(pathToFileURL(file).href);
    await page.waitForFunction('stream.client?.frame');
    expect(await page.evaluate('[origin, stream.client.canControl]')).toEqual(['null', false]);
  });

  describe('the view role', () => {
    test('drives nothing', async () => {
      await agent.page.reload();
      const [watcher, driver] = [await connect('view'), await connect('control')];
      expect((await watcher.waitFor('hello')).role).toBe('view');
      watcher.click(500, 500);
      [
        { type: 'input_keyboard', eventType: 'keyDown', key: 'a', text: 'a' },
        { type: 'input_touch', eventType: 'touchStart', touchPoints: [{ x: 5, y: 500 }] },
        { type: 'input_text', action: 'paste', text: 'a' },
        { type: 'navigate', url: 'about:blank' },
        { type: 'tab', action: 'open' },
        { type: 'resize', width: 300, height: 300 },
        { type: 'ping', sentAt: 1 },
      ].forEach(watcher.send);
      await watcher.waitFor('pong');
      driver.click(600, 600);
      await expect.poll(() => eventsOf(agent.page, 'mouseup')).toMatchObject([{ x: 600 }]);
      const types = await agent.page.evaluate('events.map(({ type }) => type)');
      expect(types.filter((type) => type !== 'mousemove')).toEqual(['mousedown', 'mouseup']);
      expect([agent.context.pages().length, await agent.page.evaluate('innerWidth')]).toEqual([1, 1280]);
    });

    test('sees a dialog, and cannot answer it', async () => {
      const [watcher, driver] = [await connect('view'), await connect('control')];
      agent.page.once('dialog', () => {});
      const answer = agent.page.evaluate('prompt("Who?")');
      const { id } = (await watcher.waitFor('prompt', ({ prompt }) => prompt)).prompt;
      watcher.send({ type: 'prompt_answer', id, accept: true, value: 'watcher' });
      watcher.send({ type: 'ping', sentAt: 1 });
      await watcher.waitFor('pong');
      driver.send({ type: 'prompt_answer', id, accept: true, value: 'driver' });
      expect(await answer).toBe('driver');
    });

    test('paces its own stream', async () => {
      const watcher = await connect('view', 'pacing=ack');
      const { seq } = await watcher.waitFor('frame');
      await paint(agent.page, 'blue');
      watcher.send({ type: 'ack', seq });
      await watcher.waitFor('frame', (frame) => frame.seq > seq);
      watcher.send({ type: 'config', pacing: 'push' });
      await paint(agent.page, 'lime');
      await expect.poll(() => shownTo(watcher)).toBe('lime');
    });

    test('is sent no clipboard text and no files, and cannot fetch one', async () => {
      const [watcher, driver] = [await connect('view'), await connect('control')];
      await agent.page.locator('input').selectText();
      driver.send({ type: 'input_keyboard', eventType: 'keyDown', key: 'c', code: 'KeyC', modifiers: 2 });
      driver.send({ type: 'input_keyboard', eventType: 'keyUp', key: 'c', code: 'KeyC' });
      expect((await driver.waitFor('clipboard')).text).toBe('copy me');
      driver.click(50, 50);
      const { url } = await driver.waitFor('download', ({ state }) => state === 'ready');
      watcher.send({ type: 'ping', sentAt: 1 });
      await watcher.waitFor('pong');
      expect(['clipboard', 'focus', 'download'].flatMap(watcher.all)).toEqual([]);

      const fetchAs = async (role) => fetch(`${daemon.viewerUrl}${url}?token=${role ? await tokenFor(role) : ''}`);
      expect([(await fetchAs()).status, (await fetchAs('view')).status]).toEqual([401, 403]);
      expect(await (await fetchAs('control')).text()).toBe('private');
    });
  });

  describe('when a token ends', () => {
    test('so does its connection, while a longer one goes on', async () => {
      const token = await tokenFor('control', 2000);
      const clients = [token, await sign(claims({ exp: inSeconds(365 * 86_400) }))].map(
        (token) => new WebSocket(`${daemon.url}?token=${token}`),
      );
      const code = await new Promise((resolve) => clients[0].on('close', resolve));
      expect([code, clients[1].readyState]).toEqual([CloseCode.TokenExpired, WebSocket.OPEN]);
      expect(Date.now()).toBeGreaterThanOrEqual(decodeJwt(token).exp * 1000);
      clients[1].close();
    });

    test('a client with no other stops, and one with a function carries on', async () => {
      const fixed = startClient(daemon.url, { token: await tokenFor('view', 2000) });
      let issued = 0;
      const token = () => (issued++ ? tokenFor('control') : tokenFor('view', 2000));
      const renewing = startClient(daemon.url, { token });
      await expect.poll(() => renewing.client.latest.hello?.role).toBe('control');
      await expect.poll(() => fixed.client).toMatchObject({ state: 'closed', error: { code: 'refused' } });
      expect([renewing.client.state, renewing.errors]).toEqual(['live', []]);
    });
  });

  describe('a client', () => {
    test('stops at a refusal, after three tries if it has a function', async () => {
      const token = await sign(claims({ session: 'other' }));
      let issued = 0;
      const clients = [token, () => (issued++, token)].map((token) => startClient(daemon.url, { token }).client);
      await expect.poll(() => clients.map(({ state }) => state)).toEqual(['closed', 'closed']);
      for (const { error } of clients)
        expect(error).toMatchObject({ code: 'refused', message: 'The token is for another session.' });
      expect(issued).toBeGreaterThanOrEqual(3);
    });

    test('keeps trying through an outage, and when its token function fails', async () => {
      const relay = await startRelay(daemon.port);
      onTestFinished(relay.close);
      let isDown = false;
      const token = () => (isDown ? Promise.reject(new Error('No network.')) : tokenFor('view'));
      const { client, errors } = startClient(relay.url, { token });
      await expect.poll(() => client.state).toBe('live');
      isDown = true;
      relay.cut();
      await expect.poll(() => errors).toEqual(['The connection was lost.', 'Could not get a token.']);
      isDown = false;
      await expect.poll(() => client.state).toBe('live');
    });
  });

  test('no token and no secret is ever printed', async () => {
    const token = await tokenFor('control');
    expect(await upgradeStatus(`${daemon.url}?token=${token}`)).toBe(101);
    expect(await upgradeStatus(`${daemon.url}?token=${token}x`)).toBe(401);
    const refusal = await (await fetch(`${daemon.viewerUrl}files/unknown?token=${token}`)).text();
    const mistake = await sandbox.run(['proxy', `ws://?token=${token}`]);
    expect(mistake.stderr).toContain('not a URL');
    await sandbox.run(['--session', 'shop', 'close']);
    const { stdout, stderr } = await daemon.ended;
    // Every JWT starts with these letters.
    for (const secret of ['eyJ', SECRET]) expect(stdout + stderr + refusal + mistake.stderr).not.toContain(secret);
  });
});
