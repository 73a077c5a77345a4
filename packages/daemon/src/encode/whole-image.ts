import type { Patch } from '@browser-stream/protocol';
import sharp from 'sharp';
import { budgetFor } from './budget.js';
import type { Picture } from './picture.js';
import type { Size } from '../size.js';

export const SMOOTH_FPS = 30;

/** The link, in bytes a millisecond, that would carry a picture's JPEGs smoothly at a size. */
export function rateNeededFor({ source }: Picture, { width }: Size): number {
  return (source.bytes.length * (width / source.width) ** 2 * SMOOTH_FPS) / 1000;
}

/** A moving picture as one JPEG: the captured one where the link carries it, and a smaller one where it does not. */
export async function wholeImage(picture: Picture, size: Size, rate: number): Promise<Patch> {
  const { source } = picture;
  const { quality } = budgetFor(rate);
  const asCaptured =
    size.width === source.width && (quality >= (source.quality ?? 0) || rate >= rateNeededFor(picture, size));
  const encode = (): Promise<Buffer> =>
    sharp(source.bytes, { ignoreIcc: true })
      .resize(size.width, size.height, { fit: 'fill' })
      .jpeg({ quality })
      .toBuffer();
  const data = asCaptured ? source.bytes : await picture.once(`jpeg ${size.width} ${quality}`, encode);
  return { x: 0, y: 0, ...size, data: data as Buffer<ArrayBuffer> };
}
