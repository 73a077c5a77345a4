import type { ImageFormat } from '../picture-source.js';
import { SMOOTH_FPS } from '../encode/whole-image.js';

/** What one viewer that is not paused needs from a tab's picture source. */
export interface PictureNeeds {
  takesTiles: boolean;
  isOnVideo: boolean;
}

const MOTION_QUALITY = 80;

/**
 * The format in which to capture a tab, or undefined to capture nothing. There is one capture for all of a tab's
 * viewers, since a second would halve the rate of both. When they are mixed, base frames are made from its pictures.
 */
export function chooseFormat(
  viewers: PictureNeeds[],
  baseFormat: ImageFormat,
  isMoving: boolean,
): ImageFormat | undefined {
  if (!viewers.length) return undefined;
  if (baseFormat.format === 'png' || !viewers.some(({ takesTiles }) => takesTiles)) return baseFormat;
  // Tiles need exact pixels. In motion nothing is compared, and the browser makes JPEGs far faster.
  return isMoving ? { format: 'jpeg', quality: MOTION_QUALITY } : { format: 'png' };
}

/** The most pictures a second that any viewer can use, or 0 for no cap. */
export function chooseMaxFps(viewers: PictureNeeds[]): number {
  return viewers.every(({ isOnVideo }) => isOnVideo) ? SMOOTH_FPS : 0;
}
