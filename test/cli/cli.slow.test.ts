import { existsSync, readdirSync, statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { findBrowser } from '@browser-stream/daemon';
import { CloseCode } from '@browser-stream/protocol';
import { afterAll, afterEach, beforeAll, beforeEach, describe, expect, onTestFinished, test } from 'vitest';
import {
  COLOURED_PAGES,
  connectAgent,
  freePort,
  quietPeriod,
  shownTo,
  takePort,
  upgradeStatus,
  watch,
} from '../support/fixtures.ts';
import { createSandbox } from '../support/sandbox.ts';
import { startSite } from '../support/site.ts';

const SOCKETS = `browser-stream-${process.getuid()}`;

let site, sandbox;
beforeAll(async () => {
  site = await startSite({ ...COLOURED_PAGES, '/never': (request) => site.onNever?.(request) });
});
beforeEach(() => {
  sandbox = createSandbox();
});
afterEach(async () => {
  for (const socket of sockets()) await sandbox.run(['--session', socket.replace('.sock', ''), 'close']);
  await sandbox.remove();
});
afterAll(() => site.close());

const sockets = () =>
  existsSync(join(sandbox.tmp, SOCKETS))
    ? readdirSync(join(sandbox.tmp, SOCKETS)).filter((name) => !name.endsWith('.log'))
    : [];

async function expectNothingLeft() {
  // The runtime folder is this one too, and the desktop's settings library keeps `dconf` there.
  const files = () => readdirSync(sandbox.tmp).filter((name) => name !== SOCKETS && name !== 'dconf');
  await expect.poll(() => [...sandbox.browserProcesses(), ...files(), ...sockets()]).toEqual([]);
}

async function serve(args = [], options = {}) {
  const running = sandbox.start(['--json', 'serve', `${site.url}/red`, ...args], options);
  await expect.poll(() => running.output.stdout).toContain('\n');
  const { data, error } = JSON.parse(running.output.stdout);
  expect(error).toBeNull();
  return { ...running, ...data };
}

async function expectOneLine(args, problem, options) {
  const { stdout, stderr, exitCode } = await sandbox.run(args, options);
  expect({ stdout, stderr, exitCode }).toEqual({
    stdout: '',
    stderr: expect.stringMatching(/^browser-stream: .+\n$/),
    exitCode: 1,
  });
  expect(stderr).toMatch(problem);
}

test('--help names every command and variable', async () => {
  const { stdout, exitCode } = await sandbox.run(['--help']);
  expect(exitCode).toBe(0);
  for (const word of [
    'serve',
    'open',
    'close',
    'stream',
    'screencast',
    'set',
    'get',
    '--session',
    '--json',
    'AGENT_BROWSER_STREAM_PORT',
  ])
    expect(stdout).toContain(word);
});

describe('a mistake gets one line and leaves nothing behind', () => {
  test.each([
    [['stream', 'status', '--session', 'other'], /No session "other"/],
    [['open', 'http://'], /not a URL/],
    [['serve', '--viewport', 'big'], /1280x720/],
    [['serve', '--executable-path', '/no/such/chrome'], /No browser at \/no\/such\/chrome/],
    [['open', 'about:blank', '--executable-path', process.execPath], /Could not start/],
    [['strem'], /unknown command.*stream/],
  ])('%j', async (args, problem) => {
    await expectOneLine(args, problem);
    await expectNothingLeft();
  });

  test('a port that is taken', async () => {
    const { port, release } = await takePort();
    onTestFinished(release);
    await expectOneLine(['open', site.url, '--port', String(port)], `Port ${port} is already in use`);
    await expectNothingLeft();
  });

  test('a site that is down', async () => {
    await expectOneLine(['open', `127.0.0.1:${await freePort()}`], /Could not open .*ERR_CONNECTION_REFUSED/);
    await expectNothingLeft();
  });

  test('no browser to attach to', async () => {
    await expectOneLine(['serve', '--cdp', String(await freePort())], /Could not attach/);
    await expectNothingLeft();
  });

  test('in JSON when that is asked for', async () => {
    expect(await sandbox.json(['set', 'viewport', '0', '9'])).toEqual({
      success: false,
      data: null,
      error: expect.stringContaining('whole number'),
      exitCode: 1,
    });
  });
});

describe('serve', () => {
  test('prints its addresses, lets a flag beat a variable and keeps its name to itself', async () => {
    const port = await freePort();
    const { output, ended } = sandbox.start(['serve', `${site.url}/red`, '--port', String(port), '--no-cdp-port'], {
      env: { AGENT_BROWSER_STREAM_PORT: String(await freePort()) },
    });
    await expect.poll(() => output.stdout).toContain(`ws://127.0.0.1:${port}/?token=`);
    expect(output.stdout).toContain(`http://127.0.0.1:${port}/`);
    expect(await upgradeStatus(/ws:\S+/.exec(output.stdout)[0], { origin: 'null' })).toBe(101);
    expect(statSync(join(sandbox.tmp, SOCKETS, 'default.sock')).mode & 0o077).toBe(0);
    await expectOneLine(['serve'], /already running/);
    await expectOneLine(['get', 'cdp-url'], /no debugging port/);
    await sandbox.run(['close']);
    expect((await ended).exitCode).toBe(0);
    await expectNothingLeft();
  });

  test.each(['SIGINT', 'SIGTERM', 'SIGHUP'])('tells its viewers and leaves nothing behind on %s', async (signal) => {
    const { child, ended, src } = await serve();
    const viewer = await watch(src);
    child.kill(signal);
    expect(await viewer.closed).toEqual({ code: CloseCode.Shutdown, reason: expect.stringContaining('shut down') });
    expect(await ended).toMatchObject({
      exitCode: 0,
      stderr: expect.stringMatching(/^\S+ INFO +The stream started .*\n(.* INFO .*\n)*.* The stream closed .*\n$/),
    });
    await expectNothingLeft();
  });

  test('leaves nothing behind when interrupted while the browser starts', async () => {
    const { child, ended } = sandbox.start(['serve']);
    await expect.poll(() => sandbox.browserProcesses().length).toBeGreaterThan(0);
    child.kill('SIGINT');
    await ended;
    await expectNothingLeft();
  });

  test('says that it was interrupted while its first page loads', async () => {
    const requested = new Promise((resolve) => (site.onNever = resolve));
    const { child, ended } = sandbox.start(['serve', `${site.url}/never`]);
    await requested;
    child.kill('SIGINT');
    expect((await ended).stderr).toBe('browser-stream: Interrupted.\n');
    await expectNothingLeft();
  });

  test('takes its browser with it on SIGKILL, and the next start clears what was left', async () => {
    const { child } = await serve();
    child.kill('SIGKILL');
    await expect.poll(sandbox.browserProcesses).toEqual([]);
    await expectOneLine(['stream', 'status'], /No session/);
    const { src } = await serve();
    const viewer = await watch(src);
    await expect.poll(() => shownTo(viewer)).toBe('red');
    await sandbox.run(['close']);
    await expectNothingLeft();
  });

  test('leaves nothing of a browser that was killed, and keeps the user’s own profile', async () => {
    const profile = join(sandbox.home, 'profile');
    const viewer = await watch((await serve(['--profile', profile])).src);
    await viewer.waitFor('frame');
    const lost = viewer.next('status', ({ connected }) => !connected);
    process.kill(sandbox.browserProcesses().find(({ main }) => main).pid, 'SIGKILL');
    await viewer.waitFor('frame', () => true, viewer.messages.indexOf(await lost));
    await sandbox.run(['close']);
    await expectNothingLeft();
    expect(existsSync(join(profile, 'Default'))).toBe(true);
  });

  test('keeps nothing running for a viewer that came and went while the browser was starting', async () => {
    const [port, gate, executable] = [await freePort(), join(sandbox.home, 'gate'), join(sandbox.home, 'slow-browser')];
    writeFileSync(
      executable,
      `#!/bin/sh\nuntil [ -e "${gate}" ]; do sleep 0.05; done\nexec "${findBrowser()}" "$@"\n`,
      { mode: 0o755 },
    );
    const starting = serve(['--port', String(port), '--executable-path', executable]);
    const url = `ws://127.0.0.1:${port}/`;
    try {
      await expect.poll(() => upgradeStatus(url)).toBe(101);
    } finally {
      writeFileSync(gate, '');
    }
    await starting;
    expect((await sandbox.json(['stream', 'status'])).data).toMatchObject({
      connected: true,
      screencasting: false,
      clients: 0,
    });
  });
});

describe('a background daemon', () => {
  test('is started once for two commands at the same time, and apart from other sessions', async () => {
    const open = (session, colour) => sandbox.json(['--session', session, 'open', `${site.url}/${colour}`]);
    const [a, again, b] = await Promise.all([open('a', 'red'), open('a', 'red'), open('b', 'blue')]);
    expect(again.data.port).toBe(a.data.port);
    expect(b.data).toMatchObject({ url: `${site.url}/blue`, title: 'blue' });
    await sandbox.run(['--session', 'a', 'close']);
    const viewer = await watch(b.data.src);
    await expect.poll(() => shownTo(viewer)).toBe('blue');
    await sandbox.run(['--session', 'b', 'close']);
    await expectNothingLeft();
  });

  test('is kept alive by commands and by navigation, then tells its viewers that it was idle', async () => {
    const idleMs = 2500;
    const { data } = await sandbox.json(['open', `${site.url}/red`, '--idle-timeout', String(idleMs)]);
    const viewer = await watch(data.src);
    const { page } = await connectAgent((await sandbox.json(['get', 'cdp-url'])).data.cdpUrl);
    for (const use of [() => page.reload(), () => sandbox.run(['stream', 'status'])]) {
      for (const until = Date.now() + idleMs + 200; Date.now() < until; await quietPeriod(100)) await use();
      expect(viewer.socket.readyState).toBe(viewer.socket.OPEN);
    }
    expect(await viewer.closed).toEqual({ code: CloseCode.Idle, reason: expect.stringContaining('idle') });
    await expectNothingLeft();
  });
});
