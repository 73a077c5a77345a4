import type { CapturedImage, ImageFormat } from '../picture-source.js';
import type { Checkpoints } from './checkpoints.js';
import type { Change } from './motion-detector.js';
import type { Picture } from './picture.js';
import type { VideoLanes } from './video-lanes.js';

/** One tab's pictures, as an encoder sees them. */
export interface Feed {
  readonly latest?: Picture;
  /** The screencast's newest picture, from which base frames are made. */
  readonly latestCast?: Picture<CapturedImage>;
  readonly checkpoints: Checkpoints;
  readonly video?: VideoLanes;
  /** The format of base frames. */
  readonly baseFormat: ImageFormat;
  /** Whether most of the page is moving, so that no lossless picture is to be expected. */
  readonly isMoving: boolean;
  /** Takes an encoder's word on how a picture differs from the one before. */
  reportChange(picture: Picture, change: Change): void;
}
