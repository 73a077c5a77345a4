import { MOTION_QUALITY, SMOOTH_FPS } from '../encode/whole-image.js';
import type { ImageFormat } from '../picture-source.js';

/** What one viewer that is not paused needs from a tab's picture sources. */
export interface PictureNeeds {
  takesTiles: boolean;
  isOnVideo: boolean;
  isOnCapturedVideo: boolean;
}

/** What the page and its sources are doing. */
export interface Conditions {
  baseFormat: ImageFormat;
  isMoving: boolean;
  /** The link between the browser and the daemon is slow. */
  isFar: boolean;
  /** The virtual display is giving this tab's pictures. */
  isOnDisplay: boolean;
  /** The display needs an exact picture to be compared with. */
  wantsProof: boolean;
}

const FAR_MOTION_QUALITY = 50;
// Captured video needs no pictures. These few only show when the motion ends.
const WATCHING_FPS = 6;

/**
 * The format of a tab's screencast, or undefined for none. There is one for all of a tab's viewers, since a second would
 * halve the rate of both. Base frames always come from it, because only its pictures carry their own metadata.
 */
export function chooseFormat(viewers: PictureNeeds[], conditions: Conditions): ImageFormat | undefined {
  const { baseFormat, isMoving, isFar, isOnDisplay, wantsProof } = conditions;
  const hasBase = viewers.some(({ takesTiles }) => !takesTiles);
  if (!viewers.some(({ takesTiles }) => takesTiles)) return hasBase ? baseFormat : undefined;
  if (isOnDisplay && !wantsProof) return hasBase ? baseFormat : undefined;
  // Tiles need exact pixels. In motion nothing is compared, and the browser makes JPEGs far faster.
  if (!isMoving || isOnDisplay || baseFormat.format === 'png') return { format: 'png' };
  return { format: 'jpeg', quality: isFar ? FAR_MOTION_QUALITY : MOTION_QUALITY };
}

/** The most pictures a second that any of these viewers can use, or 0 for no cap. */
export function chooseMaxFps(viewers: PictureNeeds[]): number {
  if (!viewers.length || !viewers.every(({ isOnVideo }) => isOnVideo)) return 0;
  return viewers.every(({ isOnCapturedVideo }) => isOnCapturedVideo) ? WATCHING_FPS : SMOOTH_FPS;
}
