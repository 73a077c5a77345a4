import { afterAll, beforeAll, beforeEach, expect } from 'vitest';
import { COLOURED_PAGES, colouredPage, connectAgent, eventsOf, keepOnly, paint, shownTo, watch } from '../fixtures.ts';
import { startServer } from '../servers.ts';
import { startSite } from '../site.ts';

const KINDS = ['browser-stream', 'agent-browser@0.41.2'];

/** Every way in which the two servers are known to differ, as [ours, theirs]. Each is asserted on both sides. */
const DIFFERENCES = {
  imageHasTheHeightInItsMetadata: [true, false],
  clientsInStatusWithOneViewer: [1, undefined],
  commandsAreBroadcast: [false, true],
  textAfterLongChar: ['hello!', '!'],
  textAfterBackspaceWithOnlyItsKey: ['a', 'ab'],
  framesWaitAfterAckFarAhead: [true, false],
  closeHasCodeAndReason: [true, false],
  forwardedUpgradeStatus: [403, 101],
  hasScreencastCommand: [true, false],
};

export const FIELD = '<textarea style="width: 200px; height: 60px"></textarea>';
export const recent = expect.toSatisfy((time) => Math.abs(Date.now() - time) < 120_000, 'epoch milliseconds');
export const ack = (viewer, seq = viewer.last('frame').seq) => viewer.send({ type: 'ack', seq });
export const mouse = (eventType, x, y, rest) => ({ type: 'input_mouse', eventType, x, y, ...rest });
export const key = (eventType, rest) => ({ type: 'input_keyboard', eventType, ...rest });
export const touch = (eventType, ...touchPoints) => ({ type: 'input_touch', eventType, touchPoints });
export const isRising = (numbers) => numbers.every((number, index) => index === 0 || number > numbers[index - 1]);

/** The first entry of a JPEG's luminance table, which is 16 scaled by the quality as libjpeg does it. */
export function firstQuantiser(frame) {
  const bytes = Buffer.from(frame.data, 'base64');
  return bytes[bytes.indexOf(Buffer.from([0xff, 0xdb, 0x00])) + 5];
}
export const QUANTISER_AT_QUALITY = { 20: 40, 80: 6, 100: 1 };

export let site, expected, server, page;

/** Serves the pages, and sets `expected` to this server's side of each difference. */
export function useKind(kind) {
  beforeAll(async () => {
    site = await startSite({ ...COLOURED_PAGES, '/': colouredPage('white', FIELD) });
    expected = Object.fromEntries(
      Object.entries(DIFFERENCES).map(([name, sides]) => [name, sides[KINDS.indexOf(kind)]]),
    );
  });
  afterAll(() => site.close());
}

/** One server for the block, whose page is white again before each test. */
export function useServer(kind) {
  let agent;
  beforeAll(async () => {
    server = await startServer(kind, { url: site.url });
    agent = await connectAgent(await server.cdpUrl());
    page = await keepOnly(agent, site.url);
  });
  beforeEach(async () => {
    await page.goto(site.url);
    // A server may keep its last frame for the next viewer, and that must not be one from the test before.
    const viewer = await watch(server.url);
    await expect.poll(() => shownTo(viewer)).toBe('white');
    await viewer.close();
  });
  afterAll(async () => {
    await agent?.close();
    await server?.close();
  });
}

export async function join(query = '') {
  const viewer = await watch(server.url + query);
  await viewer.waitFor('frame');
  return viewer;
}

/** Paints the page, and resolves once `witness` has seen it, which shows that the server has that frame. */
export async function show(colour, witness) {
  await paint(page, colour);
  await expect.poll(() => shownTo(witness)).toBe(colour);
}

/** Resolves once the server has read everything that this viewer sent. */
export async function flush(viewer) {
  const before = (await eventsOf(page, 'keyup')).length;
  viewer.send(key('keyUp', { key: 'F9', code: 'F9' }));
  await expect.poll(() => eventsOf(page, 'keyup')).toHaveLength(before + 1);
}
