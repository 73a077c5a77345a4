import type { BinaryUpdate, FrameMetadata, ImageHeader } from '@browser-stream/protocol';

/** A whole picture, still encoded. */
export interface ImageUpdate extends ImageHeader {
  kind: 'image';
  /** Undefined from a server that sends none. */
  seq?: number;
  data: Uint8Array<ArrayBuffer>;
  metadata: FrameMetadata;
}

/** What a renderer is handed. */
export type Update = ImageUpdate | BinaryUpdate;

/** Turns updates into something to see. It is handed one at a time, and the ack follows its promise. */
export interface Renderer {
  /** What it can paint besides whole images. These come in order, with none skipped. `video` needs `tiles` too. */
  readonly accepts?: readonly ('tiles' | 'video')[];
  /** Whether it heeds the `matrix` of a video update. Video then comes at up to 60 frames a second, and not 30. */
  readonly heedsMatrix?: boolean;
  render(update: Update): void | Promise<void>;
  /** Called once, with a function to call whenever the renderer has lost its picture and needs a whole one. */
  attach?(repaint: () => void): void;
  /** Called when the client closes, to free decoders. */
  release?(): void;
}
