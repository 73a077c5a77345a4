import { metadata } from './fake-socket.ts';

export async function until(condition) {
  for (const started = performance.now(); !condition(); await new Promise(requestAnimationFrame)) {
    if (performance.now() - started > 10_000) throw new Error(`Never true: ${condition}`);
  }
}

function filled(colour, width, height) {
  const canvas = Object.assign(document.createElement('canvas'), { width, height });
  Object.assign(canvas.getContext('2d'), { fillStyle: colour }).fillRect(0, 0, width, height);
  return canvas;
}

export const base64Of = (colour, width, height, format = 'png') =>
  filled(colour, width, height).toDataURL(`image/${format}`, 1).split(',')[1];
export const bytesOf = (...picture) =>
  Uint8Array.from(atob(base64Of(...picture)), (character) => character.charCodeAt(0));
export const frameOf = (seq, colour, width = 200, height = 100, more) => ({
  type: 'frame',
  seq,
  data: base64Of(colour, width, height),
  metadata: metadata(width, height, more),
});
export const pixelAt = (canvas, x, y) => [...canvas.getContext('2d').getImageData(x, y, 1, 1).data.slice(0, 3)];
