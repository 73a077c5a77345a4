import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { fileURLToPath } from 'node:url';
import { chromium } from 'playwright-core';
import { expect, onTestFinished, test } from 'vitest';
import { takePort } from '../support/fixtures.ts';
import { launchBrowser } from '../support/browser.ts';

const START = fileURLToPath(new URL('../../demo/start.js', import.meta.url));

function spawnDemo(PORT = '') {
  const child = spawn(process.execPath, [START], { env: { ...process.env, PORT } });
  const demo = { child, exited: once(child, 'close'), output: '' };
  for (const pipe of [child.stdout, child.stderr]) pipe.on('data', (chunk) => (demo.output += chunk));
  onTestFinished(async () => {
    child.kill();
    await demo.exited;
  });
  return demo;
}

async function startDemo() {
  const demo = spawnDemo();
  await expect.poll(() => demo.output, { timeout: 40_000 }).toMatch(/ws:\S+\n/);
  return { ...demo, url: demo.output.match(/^http:\S+/m)[0], cdpUrl: demo.output.match(/ws:\S+/)[0] };
}

/** The middle of a field in the streamed page, as fractions of its viewport. */
async function locateField(cdpUrl, label) {
  const browser = await chromium.connectOverCDP(cdpUrl, { noDefaults: true });
  const [page] = browser.contexts()[0].pages();
  await page.getByRole('navigation').waitFor();
  const middle = await page.getByLabel(label).evaluate((field) => {
    const { x, y, width, height } = field.getBoundingClientRect();
    return { x: (x + width / 2) / innerWidth, y: (y + height / 2) / innerHeight };
  });
  await browser.close();
  return middle;
}

/** Clicks a point of the picture, which is centred and whole in the canvas. */
async function clickPicture(canvas, point) {
  const position = await canvas.evaluate(({ width, height, clientWidth, clientHeight }, { x, y }) => {
    const scale = Math.min(clientWidth / width, clientHeight / height);
    return { x: clientWidth / 2 + (x - 0.5) * width * scale, y: clientHeight / 2 + (y - 0.5) * height * scale };
  }, point);
  await canvas.click({ position });
}

test('a person opens the printed address, fills in the streamed form and stops and restarts the demo', async () => {
  const demo = await startDemo();
  const field = await locateField(demo.cdpUrl, 'Your name');
  const browser = await launchBrowser();
  onTestFinished(() => browser.close());
  const page = await browser.newPage();
  await page.addInitScript(() => addEventListener('stream-frame', () => (globalThis.painted = true), true));
  await page.goto(demo.url);
  await page.locator('browser-stream[state=live]').waitFor();
  await page.waitForFunction(() => globalThis.painted);

  await clickPicture(page.locator('canvas[part~=screen]'), field);
  await page.keyboard.type('Tester');
  await page.keyboard.press('Tab');
  await page.keyboard.type('<b>stays text</b>');
  await page.keyboard.press('Enter');
  const feed = page.getByRole('log', { name: 'Console' });
  await expect.poll(() => feed.textContent()).toContain('Note from Tester: <b>stays text</b>');

  demo.child.kill('SIGINT');
  expect(await demo.exited).toEqual([0, null]);
  await expect(fetch(demo.url)).rejects.toThrow();
  await expect(fetch(demo.cdpUrl.replace('ws:', 'http:'))).rejects.toThrow();
  await page.locator('browser-stream[state=closed]').waitFor();
  await page.locator('#outcome').getByText('The demo is not running').waitFor();

  await page.evaluate(() => (globalThis.painted = false));
  expect((await startDemo()).url).toBe(demo.url);
  await page.locator('browser-stream[state=live]').waitFor();
  await page.waitForFunction(() => globalThis.painted);
  expect(await page.locator('#outcome').textContent()).toBe('');
});

test('only the dashboard may start or stop the agent', async () => {
  const { url } = await startDemo();
  for (const headers of [{ origin: 'https://example.com' }, { origin: 'http://127.0.0.1:1' }, { origin: 'null' }, {}]) {
    for (const method of ['POST', 'DELETE']) expect((await fetch(`${url}agent`, { method, headers })).status).toBe(403);
  }
});

test('a PORT that is taken is one clear line and a failed exit', async () => {
  const { port, release } = await takePort();
  onTestFinished(release);
  const second = spawnDemo(String(port));
  expect(await second.exited).toEqual([1, null]);
  expect(second.output).toBe(`Port ${port} is already in use. Set PORT to another, or unset it.\n`);
});
