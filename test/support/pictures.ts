import sharp from 'sharp';
import { drawAnimation } from '../../bench/pages/animation.js';
import { imageOf } from './fixtures.ts';

/** A full-screen animation that runs while the page's `moving` is true. */
export const ANIMATION = `<body style="margin:0;overflow:hidden"><canvas width="1280" height="720"></canvas><script>${drawAnimation}
  var number = 0, moving = false, context = document.querySelector('canvas').getContext('2d');
  drawAnimation(context, 0);
  requestAnimationFrame(function step() { if (moving) drawAnimation(context, ++number); requestAnimationFrame(step); })</script>`;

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
