import { readdirSync } from 'node:fs';
import { createToken, startDaemon } from '@browser-stream/daemon';
import { afterAll, beforeAll, describe, expect, onTestFinished, test } from 'vitest';
import { takePort, upgradeStatus, watch } from '../support/fixtures.ts';
import { sandbox, SECRET, serve, useSandboxAndViewers, viewers } from '../support/rigs/access.ts';

useSandboxAndViewers();

describe('starting', () => {
  test('--host beyond loopback needs a secret', async () => {
    // With its port taken, a server that passes the check still opens nothing to the network.
    const { port, release } = await takePort();
    onTestFinished(release);
    const flags = ['--host', '0.0.0.0', '--port', String(port)];
    for (const command of [['serve'], ['proxy', `ws://127.0.0.1:${port}`]]) {
      expect(await sandbox.json([...command, ...flags])).toMatchObject({
        exitCode: 1,
        error: expect.stringContaining('Set BROWSER_STREAM_SECRET'),
      });
    }
    const { error } = await sandbox.json(['serve', ...flags], { env: { BROWSER_STREAM_SECRET: SECRET } });
    expect(error).toContain('already in use');
  });

  test.each([
    [{ mount: '/stream' }, /Pass `secret` or `authorize`/],
    [{ mount: '/stream', secret: '' }, /Pass `secret` or `authorize`/],
    [{ heartbeatMs: 0 }, /heartbeatMs/],
    [{ maxViewers: 0 }, /maxViewers/],
    ...['null', '*', 'https://*.example.com', 'https://example.com/app', 'file://'].map((origin) => [
      { allowOrigins: [origin] },
      /Name one exact origin/,
    ]),
  ])('%j is an error', (options, problem) => expect(startDaemon(options)).rejects.toThrow(problem));

  test.each([
    [{ secret: '' }, /secret is empty/],
    [{ role: 'owner' }, /not a role/],
    [{ ttlMs: 0 }, /at least a second/],
  ])('a token with %j is an error', (options, problem) =>
    expect(createToken({ secret: SECRET, role: 'view', ...options })).rejects.toThrow(problem),
  );
});

describe('with no secret', () => {
  const ALLOWED = ['vscode-webview://x', 'https://example.com:443', 'https://Other.example/'];
  let daemon;
  beforeAll(async () => {
    const origins = [...ALLOWED, viewers.url.replace('127.0.0.1', 'dashboard.example')];
    daemon = await serve(['--no-cdp-port', ...origins.flatMap((origin) => ['--allow-origin', origin])]);
  });
  afterAll(() => sandbox.run(['close']));

  test.each([
    ['vscode-webview://x', 101],
    ['https://example.com', 101],
    ['https://other.example:443', 101],
    ['http://localhost:3000', 101],
    ['vscode-webview://y', 403],
    ['http://example.com', 403],
    ['https://example.com:8443', 403],
    ['https://sub.example.com', 403],
    ['https://example.com.other.example', 403],
    ['null', 403],
  ])('the origin %s gets %i', async (origin, status) => {
    expect(await upgradeStatus(daemon.url, { origin })).toBe(status);
    expect((await fetch(`${daemon.viewerUrl}files/unknown`, { headers: { origin } })).status).toBe(
      status === 101 ? 404 : 403,
    );
  });

  test('a real page gets in from an allowed origin, and is told why from another', async () => {
    const allowed = await viewers.open(daemon.url, { host: 'dashboard.example' });
    onTestFinished(allowed.close);
    expect(await allowed.page.evaluate('stream.state')).toBe('live');
    const other = await viewers.open(daemon.url, { host: 'other.example', wait: false });
    onTestFinished(other.close);
    await other.page.getByText('Access refused').waitFor();
    expect(await other.page.evaluate('stream.client.error.message')).toContain('--allow-origin');
  });

  test.each([{ 'x-forwarded-for': '192.0.2.1' }, { forwarded: 'for=192.0.2.1' }, { host: 'streams.example' }])(
    'a request with %j needs a token, whatever its origin',
    async (headers) => {
      expect(await upgradeStatus(daemon.url, { ...headers, origin: 'https://example.com' })).toBe(403);
      expect(await upgradeStatus(daemon.src, headers)).toBe(101);
    },
  );

  test('the token command has the daemon sign, with a secret that is its own', async () => {
    const token = (await sandbox.run(['token', '--role', 'view'])).stdout.trim();
    const viewer = await watch(`${daemon.url}?ext=&token=${token}`, { origin: 'null' });
    expect((await viewer.waitFor('hello')).role).toBe('view');
    const foreign = await createToken({ secret: SECRET, role: 'view' });
    expect(await upgradeStatus(`${daemon.url}?token=${foreign}`)).toBe(401);
  });

  test('--no-cdp-port leaves the browser with no debugging port', async () => {
    expect(await sandbox.json(['get', 'cdp-url'])).toMatchObject({
      exitCode: 1,
      error: expect.stringContaining('--no-cdp-port'),
    });
    // Chromium writes this file into its profile when it opens the port.
    const files = readdirSync(sandbox.tmp, { recursive: true });
    expect(files.filter((path) => path.endsWith('profile/Default'))).toHaveLength(1);
    expect(files.filter((path) => path.endsWith('DevToolsActivePort'))).toEqual([]);
  });
});
