import type { Rect } from '@browser-stream/protocol';
import type { PaintedFrame } from '../events.js';

export interface Point {
  x: number;
  y: number;
}

/** Where the picture is on the screen, and how many screen pixels one remote CSS pixel takes. */
export interface Placement extends Rect {
  scaleX: number;
  scaleY: number;
}

/** Allows for borders, padding, `object-fit`, and a scaled or zoomed host. */
export function placePicture(canvas: HTMLElement, { width, height, metadata }: PaintedFrame): Placement {
  const outer = canvas.getBoundingClientRect();
  const style = getComputedStyle(canvas);
  const edge = (side: string): number =>
    parseFloat(style.getPropertyValue(`border-${side}-width`)) + parseFloat(style.getPropertyValue(`padding-${side}`));
  const [left, right, top, bottom] = ['left', 'right', 'top', 'bottom'].map(edge);
  const [zoomX, zoomY] = [outer.width / canvas.offsetWidth, outer.height / canvas.offsetHeight];
  const [boxWidth, boxHeight] = [outer.width / zoomX - left - right, outer.height / zoomY - top - bottom];
  const ratios = [boxWidth / width, boxHeight / height];
  const fits: Record<string, number> = {
    contain: Math.min(...ratios),
    cover: Math.max(...ratios),
    'scale-down': Math.min(1, ...ratios),
    none: 1,
  };
  const [fitX, fitY] = ratios.map((stretched) => fits[style.objectFit] ?? stretched);
  // One scale for both axes, since a server's `deviceHeight` may not be the image's.
  const imagePerCss = (width * (metadata.pageScaleFactor || 1)) / (metadata.deviceWidth || width);
  return {
    x: outer.x + (left + (boxWidth - width * fitX) / 2) * zoomX,
    y: outer.y + (top + (boxHeight - height * fitY) / 2) * zoomY,
    width: width * fitX * zoomX,
    height: height * fitY * zoomY,
    scaleX: fitX * zoomX * imagePerCss,
    scaleY: fitY * zoomY * imagePerCss,
  };
}

/** A screen position in the remote page's CSS pixels. One outside the picture is moved to its edge. */
export function toRemote(place: Placement, { x, y }: Point): Point & { inside: boolean } {
  const [left, top] = [x - place.x, y - place.y];
  const convert = (offset: number, size: number, scale: number): number =>
    Math.floor(Math.max(0, Math.min(offset / scale, size / scale - 0.5)) * 100 + 1e-6) / 100;
  return {
    x: convert(left, place.width, place.scaleX),
    y: convert(top, place.height, place.scaleY),
    // Layout rounds to 1/64 of a pixel.
    inside: left > -0.02 && top > -0.02 && left < place.width && top < place.height,
  };
}
