import type { Patch } from '@browser-stream/protocol';
import sharp from 'sharp';
import type { Size } from '../size.js';
import { budgetFor } from './budget.js';
import { toSharp } from './patches.js';
import type { Picture } from './picture.js';

export const SMOOTH_FPS = 30;
export const MOTION_QUALITY = 80;

/** A moving picture as a JPEG of full size and quality. The screencast gives it so already. */
export async function jpegOf(picture: Picture): Promise<Buffer> {
  const { source } = picture;
  if (source.format !== 'raw') return source.bytes;
  return picture.once('jpeg', async () =>
    (await toSharp(source)).jpeg({ quality: MOTION_QUALITY, optimiseCoding: false }).toBuffer(),
  );
}

/** The link, in bytes a millisecond, that would carry a picture's JPEGs smoothly at a size. */
export async function rateNeededFor(picture: Picture, { width }: Size): Promise<number> {
  return ((await jpegOf(picture)).length * (width / picture.source.width) ** 2 * SMOOTH_FPS) / 1000;
}

/** A moving picture as one JPEG: the full one where the link carries it, and a smaller one where it does not. */
export async function wholeImage(picture: Picture, size: Size, rate: number): Promise<Patch> {
  const { source } = picture;
  const { quality } = budgetFor(rate);
  const full = await jpegOf(picture);
  const fullQuality = source.format === 'raw' ? MOTION_QUALITY : (source.quality ?? 0);
  const fits = size.width === source.width && (quality >= fullQuality || rate >= (await rateNeededFor(picture, size)));
  const encode = (): Promise<Buffer> =>
    sharp(full, { ignoreIcc: true }).resize(size.width, size.height, { fit: 'fill' }).jpeg({ quality }).toBuffer();
  const data = fits ? full : await picture.once(`jpeg ${size.width} ${quality}`, encode);
  return { x: 0, y: 0, ...size, data: data as Buffer<ArrayBuffer> };
}
