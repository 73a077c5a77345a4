import sharp from 'sharp';
import { drawAnimation } from '../../bench/pages/animation.js';

/** A full-screen animation that runs while the page's `moving` is true. */
export const ANIMATION = `<body style="margin:0;overflow:hidden"><canvas width="1280" height="720"></canvas><script>${drawAnimation}
  var number = 0, moving = false, context = document.querySelector('canvas').getContext('2d');
  drawAnimation(context, 0);
  requestAnimationFrame(function step() { if (moving) drawAnimation(context, ++number); requestAnimationFrame(step); })</script>`;

const pixelsOf = (png) => sharp(png).removeAlpha().raw().toBuffer();

/** Whether a viewer's canvas equals a screenshot of the remote page, pixel for pixel. */
export async function showsExactly(viewer, remote) {
  if (!(await viewer.page.evaluate('stream.client.frame.exact'))) return false;
  const shown = Buffer.from((await viewer.canvas.evaluate((canvas) => canvas.toDataURL())).split(',')[1], 'base64');
  return (await pixelsOf(shown)).equals(await pixelsOf(await remote.screenshot({ caret: 'initial' })));
}
