import { execFile } from 'node:child_process';
import { promisify } from 'node:util';
import { expect, onTestFinished, test } from 'vitest';
import which from 'which';
import { COLOURED_PAGES, forThisTest, upgradeStatus, watch } from '../support/fixtures.ts';
import { createSandbox } from '../support/sandbox.ts';
import { startSite } from '../support/site.ts';

test('a background daemon logs what happens to it, and no token, typed text or query', async () => {
  const site = await forThisTest(startSite(COLOURED_PAGES));
  const sandbox = createSandbox({ AGENT_BROWSER_IDLE_TIMEOUT_MS: '600000' });
  onTestFinished(sandbox.remove);
  const flags = ['--log-level', 'DEBUG', '--log-format', 'json'];
  const { src } = (await sandbox.json(['open', `${site.url}/red?q=hunter2`, ...flags])).data;
  const viewer = await watch(`${src}&ext=navigation.1,notices.1,text.1`);
  expect(await upgradeStatus(src.replace(/token=.*/, 'token=hunter2'))).toBe(401);
  viewer.send({ type: 'input_text', action: 'paste', text: 'hunter2' });
  viewer.send({ type: 'input_keyboard', eventType: 'hunter2' });
  for (const url of ['hunter2 is no address', 'http://127.0.0.1:1/hunter2?q=hunter2']) {
    viewer.send({ type: 'navigate', url });
    await viewer.next('notice');
  }
  await sandbox.run(['handoff', 'Type hunter2', '--timeout', '1']);
  const lost = viewer.next('status', ({ connected }) => !connected);
  process.kill(sandbox.browserProcesses().find(({ main }) => main).pid, 'SIGKILL');
  await viewer.waitFor('status', ({ connected }) => connected, viewer.messages.indexOf(await lost));
  // This line comes only on a virtual display, and on a timer, so it has no fixed place among the others.
  const sourceChanged = "A tab's picture source changed";
  if (which.sync('Xvfb', { nothrow: true }))
    await expect.poll(async () => (await sandbox.run(['logs'])).stdout).toContain(sourceChanged);
  await sandbox.run(['close']);

  const { stdout } = await sandbox.run(['logs']);
  const lines = stdout.trim().split('\n').map(JSON.parse);
  expect(lines.filter(({ level, msg }) => level !== 'debug' && msg !== sourceChanged).map(({ msg }) => msg)).toEqual([
    'The stream started',
    'A viewer joined',
    'A request was refused',
    "A viewer's action failed",
    "A viewer's action failed",
    'A hand-off started',
    'A hand-off ended',
    'The browser was lost',
    'The browser is back',
    'A viewer left',
    'The stream closed',
  ]);
  for (const secret of ['hunter2', src.split('token=')[1]]) expect(stdout).not.toContain(secret);
});

test('the library prints nothing, and its host outlives failing listeners and a folder that cannot be removed', async () => {
  const host = `import fs from 'node:fs/promises';
    import { syncBuiltinESMExports } from 'node:module';
    import { WebSocket } from 'ws';
    import { startDaemon } from '@browser-stream/daemon';
    const daemon = await startDaemon({ idleTimeoutMs: 1000 });
    const { rm } = fs;
    fs.rm = (path, options) => rm(path, options).then(() => /browser-stream-[^/]+$/.test(path) && JSON.parse('{'));
    syncBuiltinESMExports();
    const heard = [];
    for (const name of ['viewer-joined', 'error', 'closed'])
      daemon.on(name, ({ during }) => { heard.push(during ?? name); throw new Error('a bug of the host'); });
    new WebSocket(daemon.url);
    await daemon.closed;
    console.log(JSON.stringify([heard, daemon.stats().errors]));`;
  const { stdout, stderr } = await promisify(execFile)(process.execPath, ['--input-type=module', '-e', host]);
  expect([JSON.parse(stdout), stderr]).toEqual([[['viewer-joined', 'removing a temporary folder', 'closed'], 1], '']);
});
