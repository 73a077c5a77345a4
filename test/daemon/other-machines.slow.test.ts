import { once } from 'node:events';
import { readFileSync, writeFileSync } from 'node:fs';
import { createServer, request } from 'node:http';
import { join } from 'node:path';
import { findBrowser, startDaemon } from '@browser-stream/daemon';
import { chromium } from 'playwright-core';
import { expect, onTestFinished, test } from 'vitest';
import { WebSocket, WebSocketServer } from 'ws';
import { toKeyEvent } from '../../packages/daemon/src/browser/input/keys.ts';
import { connectAgent, forThisTest, freePort, watch } from '../support/fixtures.ts';
import { createSandbox } from '../support/sandbox.ts';

async function launchWithPort() {
  const port = await freePort();
  const browser = await forThisTest(
    chromium.launch({ executablePath: findBrowser(), args: [`--remote-debugging-port=${port}`] }),
  );
  await browser.newPage();
  return { port, url: (await (await fetch(`http://127.0.0.1:${port}/json/version`)).json()).webSocketDebuggerUrl };
}

/** A stand-in for a hosted browser's address. It needs a key, and gives each connection the next of these browsers. */
async function startProvider(browsers) {
  let connections = 0;
  const verifyClient = ({ req }, done) =>
    req.headers['x-key'] === 'k: 1' ? done(connections++ < browsers.length, 410) : done(false, 401);
  const server = new WebSocketServer({ host: '127.0.0.1', port: 0, verifyClient });
  server.on('connection', async (near) => {
    near.pause();
    const far = new WebSocket(browsers[connections - 1].url);
    await once(far, 'open');
    for (const [from, to] of [
      [near, far],
      [far, near],
    ])
      from.on('message', (data) => to.send(String(data))).on('close', () => to.terminate());
    near.resume();
  });
  await once(server, 'listening');
  const cut = () => server.clients.forEach((socket) => socket.terminate());
  onTestFinished(() => (cut(), server.close()));
  return { cdp: `ws://127.0.0.1:${server.address().port}/?apiKey=hush`, cut, connections: () => connections };
}

test('a hosted browser is found again after a cut, and no other is taken for it', async () => {
  const [first, second] = await Promise.all([launchWithPort(), launchWithPort()]);
  const provider = await startProvider([first, first, second, second]);
  const refusal = await startDaemon({ cdp: provider.cdp }).catch(({ message }) => message);
  expect([/--cdp-header/.test(refusal), /--user-data-dir/.test(refusal), /hush/.test(refusal)]).toEqual([
    true,
    true,
    false,
  ]);
  const daemon = await forThisTest(startDaemon({ cdp: provider.cdp, cdpHeaders: { 'X-Key': 'k: 1' } }));
  const viewer = await watch(daemon.url);
  const restored = new Promise((resolve) => daemon.on('browser-restored', resolve));
  provider.cut();
  await restored;
  provider.cut();
  expect(await viewer.closed).toEqual({ code: 4004, reason: expect.stringMatching(/another browser/) });
  await daemon.closed;
  expect(provider.connections()).toBe(3);
});

test('one that ends with its connection ends the daemon', async () => {
  const provider = await startProvider([await launchWithPort()]);
  const sandbox = createSandbox();
  onTestFinished(sandbox.remove);
  const { output, ended } = sandbox.start(['serve', '--cdp', provider.cdp, '--cdp-header', ' X-Key:  k: 1 ']);
  await expect.poll(() => output.stdout).toContain('Viewer:');
  provider.cut();
  expect((await ended).stderr).toMatch(/cannot be made again/);
});

test('a name and a port are plain HTTP, and attach although Chrome refuses that Host', async () => {
  const { port } = await launchWithPort();
  // This stands in for Chrome's own check, with `localhost` as the name that it does not know.
  const server = createServer((asked, response) => {
    if (asked.headers.host.startsWith('localhost'))
      return response.writeHead(500).end('Host header is specified and is not an IP address or localhost.');
    request({ port, path: asked.url }, (answer) => answer.pipe(response)).end();
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => void server.close().closeAllConnections());
  const daemon = await forThisTest(startDaemon({ cdp: `LocalHost:${server.address().port}` }));
  expect(daemon.stats().connected).toBe(true);
});

test('a snap is given its files in a folder that it can see', async () => {
  const sandbox = createSandbox();
  onTestFinished(sandbox.remove);
  const wrapper = join(sandbox.home, 'chromium-browser');
  writeFileSync(wrapper, `#!/bin/sh\n# Ubuntu's runs /snap/bin/chromium.\nexec ${findBrowser()} "$@"\n`, {
    mode: 0o755,
  });
  const { output } = sandbox.start(['serve', '--executable-path', wrapper]);
  await expect.poll(() => output.stdout).toContain('Viewer:');
  const { pid } = sandbox.browserProcesses().find(({ main }) => main);
  expect(readFileSync(`/proc/${pid}/cmdline`, 'utf8')).toContain(
    `--user-data-dir=${sandbox.home}/snap/chromium/common/`,
  );
});

test('with a macOS browser, a select is drawn without its own menu, and Option deletes a word', async () => {
  const commandsOf = (key, modifiers) => toKeyEvent({ eventType: 'keyDown', key, modifiers }, true).commands;
  expect([commandsOf('Delete', 1), commandsOf('Delete', 2), commandsOf('Backspace', 1)].flat()).toEqual([
    'deleteWordForward',
    'deleteWordForward',
    'deleteWordBackward',
  ]);

  const daemon = await forThisTest(startDaemon());
  const { page, context } = await forThisTest(connectAgent(daemon.cdpUrl()));
  await (
    await context.newCDPSession(page)
  ).send('Emulation.setUserAgentOverride', { userAgent: 'Mac', platform: 'MacIntel' });
  await page.goto('data:text/html,<select style="width:200px;height:50px"><option>One<option>Two</select>');
  const viewer = await watch(`${daemon.url}?ext=prompts.1`);
  await viewer.waitFor('frame');
  viewer.click(50, 30);
  const { prompt } = await viewer.waitFor('prompt', ({ prompt }) => prompt);
  expect(await page.locator('select:open').count()).toBe(0);
  viewer.send({ type: 'prompt_answer', id: prompt.id, accept: true, index: 1 });
  await expect.poll(() => page.inputValue('select')).toBe('Two');
});
