import sharp from 'sharp';
import { drawAnimation } from '../../bench/pages/animation.js';
import { imageOf } from './fixtures.ts';

/** A full-screen animation that runs while the page's `moving` is true. */
export const ANIMATION = `<body style="margin:0;overflow:hidden"><canvas width="1280" height="720"></canvas><script>${drawAnimation}
  var number = 0, moving = false, context = document.querySelector('canvas').getContext('2d');
  drawAnimation(context, 0);
  requestAnimationFrame(function step() { if (moving) drawAnimation(context, ++number); requestAnimationFrame(step); })</script>`;

/**
 * Resolves once the element on `page` has painted `count` lossy pictures of `ANIMATION` with no other encoding between
 * them. Each must show a later step than the last, and than `remote` has drawn so far, so an old or repeated one is no proof.
 */
export async function expectMotion(page, remote, encoding, count = 10) {
  const after = await remote.evaluate('number');
  const { steps, painted } = await page.evaluate(watchMotion, { encoding, count, after, waitMs: 20_000 });
  if (steps < count)
    throw new Error(`Only ${steps} of ${count} lossy ${encoding} pictures came after step ${after}: ${painted}.`);
}

/** Runs in the viewer's page, and reads the step's number from the bits along the top of each picture. */
function watchMotion({ encoding, count, after, waitMs }) {
  const element = document.querySelector('browser-stream');
  const context = element.shadowRoot.querySelector('canvas').getContext('2d');
  const painted = [];
  let steps = 0;
  return new Promise((resolve) => {
    const timer = setTimeout(finish, waitMs);
    function finish() {
      clearTimeout(timer);
      element.removeEventListener('stream-frame', look);
      resolve({ steps, painted: painted.slice(-count).join(', ') || 'nothing was painted' });
    }
    function look({ detail }) {
      const cell = (16 * context.canvas.width) / detail.metadata.deviceWidth;
      const { data } = context.getImageData(0, cell / 2, 16 * cell, 1);
      let number = 0;
      for (let bit = 0; bit < 16; bit++) if (data[4 * Math.floor((bit + 0.5) * cell)] > 127) number |= 1 << bit;
      painted.push(`${number} as ${detail.exact ? 'exact ' : ''}${detail.encoding}`);
      if (detail.encoding !== encoding) steps = 0;
      else if (!detail.exact && number > after) [steps, after] = [steps + 1, number];
      if (steps === count) finish();
    }
    element.addEventListener('stream-frame', look);
  });
}

const pixelsOf = (image) => image.removeAlpha().raw().toBuffer();

/** What a canvas shows, in the form of a frame message. */
export const snapshotOf = (canvas) => canvas.evaluate((node) => ({ data: node.toDataURL().split(',')[1] }));

/** Whether a viewer's canvas equals a screenshot of the remote page, pixel for pixel. */
export async function showsExactly(viewer, remote) {
  if (!(await viewer.page.evaluate('stream.client.frame.exact'))) return false;
  const shown = imageOf(await snapshotOf(viewer.canvas));
  return (await pixelsOf(shown)).equals(await pixelsOf(sharp(await remote.screenshot({ caret: 'initial' }))));
}

/** Whether a canvas has a remote button's colour in its place. A new address can arrive well before its picture. */
export async function showsButton(canvas, button) {
  const { width, height, x, y, colour } = await button.evaluate((node) => {
    const { left, top, height } = node.getBoundingClientRect();
    const colour = getComputedStyle(node).backgroundColor.match(/\d+/g).map(Number);
    return { width: innerWidth, height: innerHeight, x: left + 20, y: top + height / 2, colour };
  });
  const { data, info } = await imageOf(await snapshotOf(canvas))
    .raw()
    .toBuffer({ resolveWithObject: true });
  if (Math.abs(info.width / info.height - width / height) > 0.01) return false;
  const scale = info.width / width;
  const at = (Math.round(y * scale) * info.width + Math.round(x * scale)) * info.channels;
  return colour.every((value, channel) => Math.abs(value - data[at + channel]) < 40);
}
