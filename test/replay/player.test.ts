import { readFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { fileURLToPath } from 'node:url';
import send from 'send';
import sharp from 'sharp';
import { afterAll, beforeAll, expect, onTestFinished, test } from 'vitest';
import { sha256 } from '../support/fixtures.ts';
import { openPlayer } from '../support/rigs/replay.ts';
import { createSandbox } from '../support/sandbox.ts';
import { startViewerBrowser } from '../support/viewer.ts';

// Every release must play this file. Never record it again: a new version of the format gets a sample of its own.
const SAMPLE = fileURLToPath(new URL('version-1.bsr', import.meta.url));
const FACTS = JSON.parse(readFileSync(new URL('version-1.json', import.meta.url)));

let viewers;
beforeAll(async () => void (viewers = await startViewerBrowser()));
afterAll(() => viewers?.close());

const hashOf = async (png) => sha256(await sharp(png).removeAlpha().raw().toBuffer());
const whole = (bytes) => ({ serve: (_, response) => response.end(bytes) });

test.each([
  ['ranges', {}],
  ['no ranges', whole(readFileSync(SAMPLE))],
])('the sample of version 1 plays from a server with %s', async (_, options) => {
  const { page, seek, events } = await openPlayer(viewers, SAMPLE, options);
  expect([await page.evaluate('player.duration'), events.map(({ kind }) => kind)]).toEqual([
    FACTS.duration,
    FACTS.kinds,
  ]);
  for (const { seconds, pixels } of FACTS.rests.toReversed()) {
    await seek(seconds);
    const [saved] = await Promise.all([
      page.waitForEvent('download'),
      page.getByRole('button', { name: 'Save this picture' }).click(),
    ]);
    expect(await hashOf(await saved.path())).toBe(pixels);
  }
});

test('it plays to the end as a video does, by keyboard, and skips idle time', async () => {
  const { page, events } = await openPlayer(viewers, SAMPLE, { attributes: 'skip-idle' });
  await page.getByLabel('Speed').selectOption('4');
  await page.getByRole('slider').press('Space');
  await page.waitForFunction('player.ended && player.paused');
  expect(await page.evaluate('fired')).toEqual(['loadedmetadata', 'loadeddata', 'play', 'pause', 'ended']);
  const timeAfter = (key) => page.keyboard.press(key).then(() => page.evaluate('player.currentTime'));
  expect([await timeAfter(','), await timeAfter('Home'), await timeAfter('ArrowRight')]).toEqual([
    events.at(-1).at / 1000,
    0,
    5,
  ]);
});

test('a cut file says so, and a damaged part or a missing file gets a message', async () => {
  const bytes = readFileSync(SAMPLE);
  await (
    await openPlayer(viewers, SAMPLE, whole(bytes.subarray(0, bytes.length / 2)))
  ).page
    .getByText('Ends early')
    .waitFor();
  const damaged = await openPlayer(viewers, SAMPLE, whole(Buffer.from(bytes).fill(7, 600, 700)));
  await damaged.page.getByText('This part of the replay is damaged').waitFor();
  await damaged.seek(FACTS.duration);
  expect(await damaged.page.evaluate('player.error')).toBe(null);
  const missing = await openPlayer(viewers, SAMPLE, {
    serve: (request, response) => send(request, `${SAMPLE}.gone`).pipe(response),
  });
  await missing.page.getByText('answered 404').waitFor();
});

test('it has no axe violations, fits a phone, and follows the language and the messages', async () => {
  const { page } = await openPlayer(viewers, SAMPLE, { viewport: { width: 320, height: 640 } });
  await page.addScriptTag({ path: createRequire(import.meta.url).resolve('axe-core/axe.min.js') });
  expect(await page.evaluate('axe.run().then(({ violations }) => violations.map(({ id }) => id))')).toEqual([]);
  expect(await page.evaluate('document.documentElement.scrollWidth')).toBe(320);
  await page.evaluate('document.documentElement.lang = "de"; player.messages = { speed: "Eile" }');
  await page.getByRole('button', { name: 'Abspielen' }).waitFor();
  await page.getByLabel('Eile').waitFor();
});

test('the replay command serves a player, and refuses another kind of file', async () => {
  const sandbox = createSandbox();
  onTestFinished(sandbox.remove);
  expect((await sandbox.json(['replay', fileURLToPath(import.meta.url)])).error).toMatch(/not a replay file/);
  const { output } = sandbox.start(['replay', SAMPLE]);
  await expect.poll(() => output.stdout).toMatch(/http:\S+\n/);
  const [address] = output.stdout.match(/http:\S+/);
  const page = await viewers.browser.newPage();
  onTestFinished(() => page.close());
  await page.goto(address);
  await page.getByRole('button', { name: /Asked for help/ }).waitFor();
  expect((await fetch(new URL('/replay.bsr', address))).status).toBe(404);
});
