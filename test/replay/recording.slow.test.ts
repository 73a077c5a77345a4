import { readFileSync } from 'node:fs';
import sharp from 'sharp';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { forThisTest, imageOf, paint, quietPeriod } from '../support/fixtures.ts';
import { showsExactly, snapshotOf } from '../support/pictures.ts';
import { middleOf, openPlayer, temporaryFile } from '../support/rigs/replay.ts';
import { agentOpens, CURRENT, daemon, first, join, show, site, useTabs } from '../support/rigs/tabs.ts';
import { startViewerBrowser } from '../support/viewer.ts';

const TEXT = `<p style="font:15px serif">${Array.from({ length: 9000 }, (_, index) => (index * 7919).toString(36)).join(' ')}`;
const [RED, LIME, BLUE] = ['255,0,0', '0,255,0', '0,0,255'];

let viewers;
useTabs({ historyMs: 60_000 });
beforeAll(async () => void (viewers = await startViewerBrowser()));
afterAll(() => viewers?.close());

test('a job with no viewer is recorded exactly, across tabs, with its events and without its secrets', async () => {
  const file = temporaryFile('job.BSR');
  await daemon.startRecording(file);
  expect(daemon.stats().viewers).toBe(0);
  await show(`<input>${TEXT}`);
  daemon.say('Reading <b>on</b>');
  await first.locator('input').pressSequentially('hunter2');
  await first.evaluate('document.activeElement.blur(), console.error("Broken")');
  for (let step = 0; step < 8; step++, await quietPeriod(60)) await first.evaluate('scrollBy(0, 37)');
  await quietPeriod(1000);
  const screenshot = await first.screenshot();
  daemon.say('Next');
  await (await agentOpens('blue')).goto(`${site.url}/blue?password=hunter2`);
  await quietPeriod();
  expect(await daemon.stopRecording()).toEqual({ path: file, bytes: readFileSync(file).length });
  expect(readFileSync(file).includes('hunter2')).toBe(false);

  const { page, seek, events, middle } = await openPlayer(viewers, file);
  expect(events.map(({ kind, text }) => `${kind} ${text ?? ''}`.trim())).toEqual(
    expect.arrayContaining([
      `navigate ${site.url}/page`,
      'say Reading <b>on</b>',
      'type',
      'error Broken',
      `navigate ${site.url}/blue`,
    ]),
  );
  await seek(999);
  expect(await middle()).toBe(BLUE);
  await page.getByRole('button', { name: /Said.*Next/ }).click();
  await page.waitForFunction('!player.seeking');
  const pixelsOf = (image) => image.removeAlpha().raw().toBuffer();
  expect(
    (await pixelsOf(imageOf(await snapshotOf(page.locator('canvas'))))).equals(await pixelsOf(sharp(screenshot))),
  ).toBe(true);
});

test.each([false, true])('pictures of a take-over are kept only if asked for: %s', async (takeovers) => {
  const file = temporaryFile('job.bsr');
  await daemon.startRecording(file, { takeovers });
  const person = await join(`${CURRENT},control.1`);
  expect(person.last('status').recording).toBe(true);
  person.send({ type: 'control_action', action: 'take' });
  await person.waitFor('control', ({ holder }) => holder);
  await first.evaluate('console.error("wrong password: hunter2")');
  for (const colour of ['lime', 'blue']) await paint(first, colour).then(() => quietPeriod(700));
  person.send({ type: 'control_action', action: 'release' });
  await person.next('control', ({ holder }) => !holder);
  await daemon.stopRecording();
  expect(readFileSync(file).includes('hunter2')).toBe(false);

  const { page, seek, events, middle } = await openPlayer(viewers, file);
  const [taken, returned] = ['control', 'control-end'].map(
    (name) => events.find(({ kind }) => kind === name).at / 1000,
  );
  const seen = new Set();
  for (let time = taken; time < returned; time += 0.2) await seek(time).then(async () => seen.add(await middle()));
  expect([seen.has(LIME), await page.getByText('Not recorded').count()]).toEqual([takeovers, takeovers ? 0 : 1]);
  await seek(999);
  expect(await middle()).toBe(BLUE);
});

test('one viewer looks back with its input off, while another stays live', async () => {
  const open = () => forThisTest(viewers.open(daemon.url, { attributes: 'controls', style: 'width:640px' }));
  const [viewer, other] = [await open(), await open()];
  await quietPeriod(1500);
  await paint(first, 'lime');
  await expect.poll(() => middleOf(viewer.page)).toBe(LIME);
  const slider = viewer.page.getByRole('slider', { name: 'Rewind' });
  const liveBox = await slider.boundingBox();
  await expect
    .poll(() =>
      slider
        .press('ArrowLeft')
        .then(() => quietPeriod())
        .then(() => middleOf(viewer.page)),
    )
    .toBe(RED);
  await viewer.page.getByText('Looking back: input is off').waitFor();
  expect(await slider.boundingBox()).toEqual(liveBox);
  await paint(first, 'blue');
  await expect.poll(() => middleOf(other.page)).toBe(BLUE);
  expect(await middleOf(viewer.page)).toBe(RED);

  // The server refuses input too, whatever the client does.
  await viewer.page.evaluate(`stream.client.send({ type: 'input_keyboard', eventType: 'keyDown', key: 'x' })`);
  await viewer.page.getByRole('button', { name: 'Live' }).click();
  await expect.poll(() => showsExactly(viewer, first)).toBe(true);
  await viewer.click({ x: 50, y: 200 });
  await expect
    .poll(() => first.evaluate('events.map(({ type }) => type).filter((type) => /down/.test(type))'))
    .toEqual(['mousedown']);

  await slider.press('Home');
  await expect.poll(() => viewer.page.evaluate('stream.client.canControl')).toBe(false);
  await viewer.page.getByRole('button', { name: 'Take over' }).click();
  await expect.poll(() => viewer.page.evaluate('stream.client.canControl')).toBe(true);
});
