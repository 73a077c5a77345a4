import { once } from 'node:events';
import { startProxy } from '@browser-stream/daemon';
import { CloseCode } from '@browser-stream/protocol';
import { beforeEach, describe, expect, onTestFinished, test } from 'vitest';
import { metadata } from '../support/fake-socket.ts';
import { forThisTest, portOf, quietPeriod, upgradeStatus, watch } from '../support/fixtures.ts';
import { SECRET, startClient, startMock, STATUS, tokenFor } from '../support/rigs/proxy.ts';
import { createSandbox } from '../support/sandbox.ts';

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
