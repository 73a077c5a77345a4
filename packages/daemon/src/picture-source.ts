import type { FrameMetadata, ImageHeader } from '@browser-stream/protocol';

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

/** Where one tab's pictures come from. */
export interface PictureSource {
  /** Holds the source to this rate, so that it does not make pictures that nobody could use. 0 for no cap. */
  maxFps: number;
  /** Starts the source or changes its settings, either of which yields a picture. With none, it stops. */
  configure(settings: CaptureSettings | undefined): void;
  /** Returns a function that stops listening. */
  on(type: 'picture', listener: (image: CapturedImage) => void): () => void;
}
