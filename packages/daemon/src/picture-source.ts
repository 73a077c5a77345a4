import type { BinaryUpdate, FrameMetadata, ImageHeader } from '@browser-stream/protocol';
import type { Size } from './size.js';

export interface ImageFormat {
  format: 'jpeg' | 'png';
  quality?: number;
}

export interface CaptureSettings extends ImageFormat {
  maxWidth?: number;
  maxHeight?: number;
}

/** An image as it was captured. */
export interface CapturedImage extends ImageHeader {
  bytes: Buffer;
  base64: string;
  quality?: number;
  metadata: FrameMetadata;
}

/** A picture as its pixels, one BGRA word each. */
export interface RawImage extends Size {
  format: 'raw';
  pixels: Int32Array;
  metadata: FrameMetadata;
}

/** Where one tab's encoded pictures come from. */
export interface PictureSource {
  /** Holds the source to this rate, so that it does not make pictures that nobody could use. 0 for no cap. */
  maxFps: number;
  /** Whether the link to the browser is so slow that the size of a picture sets the rate. */
  readonly isFar: boolean;
  /** Starts the source or changes its settings, either of which yields a picture. With none, it stops. */
  configure(settings: CaptureSettings | undefined): void;
  /** Returns a function that stops listening. */
  on(type: 'picture', listener: (image: CapturedImage) => void): () => void;
}

/** A quicker source, which can give a tab's true picture only some of the time. */
export interface RawSource {
  maxFps: number;
  /** Why it gives no pictures for now. */
  readonly doubt?: string;
  /** Whether it wants exact pictures of the tab from elsewhere, to check itself against. */
  readonly wantsProof: boolean;
  setRunning(running: boolean): void;
  compareWith(image: RawImage): void;
  /** Takes back the pixels of one of its pictures, which nothing will read again. */
  recycle(pixels: Int32Array): void;
  on(type: 'picture', listener: (image: RawImage) => void): () => void;
  on(type: 'change', listener: () => void): () => void;
}

export interface VideoSettings extends Size {
  key: boolean;
  /** Bits a second. */
  bitrate: number;
  /** Whether the viewer may be sent H.264. If not, or if the browser lacks it, it gets VP8. */
  h264: boolean;
}

/** One video encoder. */
export interface VideoChannel {
  /** Whether it captures the tab by itself. It is then given the tab's size, and otherwise a JPEG in base64. */
  readonly captures: boolean;
  /** The colours of what it captures. */
  readonly matrix?: BinaryUpdate['matrix'];
  /** The data is empty if there was no frame to encode. Undefined if the encoder has failed or gone. */
  encode(
    input: Size | string,
    settings: VideoSettings,
  ): Promise<{ key: boolean; data: Buffer; capturedAt?: number } | undefined>;
  close(): void;
}
