import { afterAll, beforeAll, expect, onTestFinished, test } from 'vitest';
import { daemon, first, show, useTabs } from '../support/rigs/tabs.ts';
import { startViewerBrowser } from '../support/viewer.ts';

const PORTRAIT = { width: 390, height: 844 };
const PINCHABLE = '<style>html, body { touch-action: auto !important }</style>';
const SIGN_IN = `<form style="margin:250px 0 0 500px" onsubmit="window.sent = [user.value, secret.value]; return false">
  <p><input id="user"><p><input id="secret" type="password"><p><button>Sign in</button></form>`;

let viewers;
useTabs({ viewport: { width: 1280, height: 720 } });
beforeAll(async () => void (viewers = await startViewerBrowser()));
afterAll(() => viewers?.close());

/** The daemon's own viewer page on a touch screen. */
async function openPhone(viewport = PORTRAIT) {
  const viewer = await viewers.open(daemon.url, { viewport, hasTouch: true, isMobile: true, wait: false });
  onTestFinished(viewer.close);
  const { page, canvas } = viewer;
  await page.goto(daemon.viewerUrl);
  // The page's content security policy forbids a condition that is given as text.
  await page.waitForFunction(() => (window.stream = document.querySelector('browser-stream')).client?.frame);
  const cdp = await viewer.context.newCDPSession(page);
  const touch = (type, ...touchPoints) => cdp.send('Input.dispatchTouchEvent', { type, touchPoints });
  const fitted = await canvas.boundingBox();
  const [x, y] = [fitted.x + fitted.width / 2, fitted.y + fitted.height / 2];
  const apart = (by) => [-by, by].map((offset, id) => ({ id, x: x + offset, y }));
  async function pinch(whileHeld) {
    await touch('touchStart', ...apart(30));
    for (const by of [45, 60, 90]) await touch('touchMove', ...apart(by));
    await whileHeld?.();
    await touch('touchEnd');
  }
  const zoom = async () => (await canvas.boundingBox()).width / fitted.width;
  const tap = async (target) => page.touchscreen.tap(...(await viewer.locate(target)));
  return { ...viewer, touch, pinch, zoom, tap, centre: { x, y } };
}

test('a pinch zooms the picture and not the remote page, and a button undoes it', async () => {
  await show(PINCHABLE);
  const { page, pinch, zoom } = await openPhone();
  await pinch();
  await expect.poll(zoom).toBeCloseTo(3, 1);
  expect(await first.evaluate('visualViewport.scale')).toBe(1);
  await page.getByRole('button', { name: 'Show the whole page' }).tap();
  await expect.poll(zoom).toBe(1);
});

test('a double tap zooms in, and so does a trackpad', async () => {
  const { page, touch, zoom, centre } = await openPhone();
  await Promise.all([1, 2].flatMap(() => [touch('touchStart', centre), touch('touchEnd')]));
  await expect.poll(zoom).toBeGreaterThan(2);
  const before = await zoom();
  await page.mouse.move(centre.x, centre.y);
  await page.keyboard.down('Control');
  await page.mouse.wheel(0, -20);
  await expect.poll(zoom).toBeGreaterThan(before);
});

test('a map gets both fingers', async () => {
  await show(
    '<div style="position:fixed;inset:0;touch-action:none" ontouchmove="window.fingers = event.touches.length">',
  );
  const { pinch, zoom } = await openPhone();
  await pinch(() => expect.poll(() => first.evaluate('window.fingers')).toBe(2));
  await expect.poll(zoom).toBe(1);
});

test.each([PORTRAIT, { width: 844, height: 390 }])('a sign-in works by touch at $width by $height', async (size) => {
  await show(SIGN_IN);
  const { page, canvas, tap, locate } = await openPhone(size);
  await tap(first.locator('#user'));
  await expect.poll(async () => (await canvas.boundingBox()).width).toBeGreaterThan(1280);
  const [, y] = await locate(first.locator('#user'));
  expect(y).toBeLessThan((await page.locator('[part~=touch-bar]').boundingBox()).y);
  await page.getByRole('button', { name: 'Keyboard' }).tap();
  await page.keyboard.insertText('user');
  await expect.poll(() => first.inputValue('#user')).toBe('user');
  await tap(first.locator('#secret'));
  await page.waitForFunction(() => window.stream.client.latest.focus.field?.secret);
  await page.getByRole('button', { name: 'Autofill' }).tap();
  const field = page.getByRole('textbox', { name: new URL(first.url()).host });
  expect(await field.getAttribute('autocomplete')).toBe('current-password');
  await field.fill('sésame');
  await page.getByRole('button', { name: 'OK' }).tap();
  await expect.poll(() => first.inputValue('#secret')).toBe('sésame');
  await tap(first.locator('button'));
  await expect.poll(() => first.evaluate('window.sent')).toEqual(['user', 'sésame']);
});
