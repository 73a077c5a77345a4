// Runs the image that build-image.sh made under runc, and signs in to the demo shop in it through a real viewer.
// Usage, as root in a built clone: node deploy/checks/run-image.js <work folder>
import assert from 'node:assert/strict';
import { execFileSync, spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { createInterface } from 'node:readline';
import { findBrowser } from '@browser-stream/daemon';
import { chromium } from 'playwright-core';
import { startDemoSite } from '../../demo/site/server.js';

const work = resolve(process.argv[2]);
const storage = ['--root', join(work, 'storage'), '--runroot', join(work, 'run'), '--storage-driver', 'vfs'];
const buildah = (...args) => execFileSync('buildah', [...storage, ...args], { encoding: 'utf8' }).trim();

/** As the pod runs it: not root, no capabilities, a read-only root. It shares this machine's loopback. */
function writeBundle(root) {
  const { Entrypoint, User, Env } = JSON.parse(buildah('inspect', '--type=image', 'browser-stream:0.1.0')).OCIv1.config;
  const bundle = join(work, 'bundle');
  rmSync(bundle, { recursive: true, force: true });
  mkdirSync(bundle);
  execFileSync('runc', ['spec'], { cwd: bundle });
  const spec = JSON.parse(readFileSync(join(bundle, 'config.json')));
  const user = { uid: Number(User), gid: Number(User) };
  Object.assign(spec.process, {
    terminal: false,
    user,
    env: Env,
    capabilities: {},
    rlimits: [],
    args: [...Entrypoint, 'host', '--json'],
  });
  spec.root = { path: root, readonly: true };
  spec.linux.namespaces = spec.linux.namespaces.filter(({ type }) => type !== 'network');
  for (const destination of ['/tmp', '/home/browser'])
    spec.mounts.push({ destination, type: 'tmpfs', source: 'tmpfs', options: ['mode=1777'] });
  writeFileSync(join(bundle, 'config.json'), JSON.stringify(spec));
  return bundle;
}

async function signIn(session) {
  const agent = await chromium.connectOverCDP(session.agentUrl);
  const [remote] = agent.contexts()[0].pages();
  const viewer = await chromium.launch({ executablePath: findBrowser() });
  try {
    const page = await viewer.newPage({ viewport: { width: 1280, height: 900 } });
    await page.goto(session.viewerUrl);
    await page.waitForFunction(() => document.querySelector('browser-stream').client?.frame);
    const click = async (target) => {
      const { x, y, width, height } = await target.boundingBox();
      await page.locator('canvas').click({ position: { x: x + width / 2, y: y + height / 2 } });
    };
    await click(remote.getByLabel('Username'));
    const opened = remote.waitForEvent('popup');
    for (const [text, key] of [
      ['demo', 'Tab'],
      ['open-sesame', 'Enter'],
    ])
      await page.keyboard.type(text).then(() => page.keyboard.press(key));
    const popup = await opened;
    await Promise.any([popup.waitForEvent('close'), popup.getByRole('button', { name: 'Approve' }).click()]);
    await remote.waitForURL('**/code.html');
    await page.locator('[part=tab]').nth(1).waitFor({ state: 'detached' });
    await page.waitForTimeout(1000);
    await click(remote.getByLabel('Digit 1'));
    await page.keyboard.type('482916\n');
    await remote.waitForURL('**/order.html');
    await remote.goto('chrome://sandbox');
    return await remote.locator('#evaluation').textContent();
  } finally {
    await Promise.all([viewer.close(), agent.close()]);
  }
}

const container = buildah('from', '--pull-never', 'browser-stream:0.1.0');
const site = await startDemoSite();
const name = `browser-stream-${process.pid}`;
const host = spawn('runc', ['run', '--bundle', writeBundle(buildah('mount', container)), name], {
  stdio: ['ignore', 'pipe', 'inherit'],
});
const ended = once(host, 'exit');
try {
  const [line] = await Promise.race([
    once(createInterface(host.stdout), 'line'),
    ended.then(() => assert.fail('The container ended.')),
  ]);
  const { url, token } = JSON.parse(line).data;
  const call = (method, path, body) =>
    fetch(url + path, { method, headers: { Authorization: `Bearer ${token}` }, body: JSON.stringify(body) });
  const session = await (await call('POST', 'sessions', { url: `${site.url}sign-in.html` })).json();
  assert.equal(session.error, undefined);
  console.log(`Signed in. Chromium says: ${await signIn(session)}`);
  execFileSync('runc', ['kill', name, 'TERM']);
  await call('DELETE', `sessions/${session.id}`).catch(() => {});
  assert.deepEqual(await ended, [0, null]);
  console.log('It drained and ended cleanly.');
} finally {
  if (host.exitCode === null) execFileSync('runc', ['delete', '--force', name]);
  await site.close();
  buildah('rm', container);
}
