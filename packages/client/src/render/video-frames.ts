import type { BinaryUpdate } from '@browser-stream/protocol';

const DECODE_WAIT_MS = 2000;

/** Decodes video updates, one frame out for each that goes in. */
export class VideoFrames {
  #decoder?: VideoDecoder;
  #format?: string;
  #pending?: { resolve(frame: VideoFrame): void; reject(cause: unknown): void };

  /** WebCodecs exists only in secure contexts. */
  static get supported(): boolean {
    return typeof VideoDecoder === 'function';
  }

  async decode({ key, id, matrix, patches: [{ data }] }: BinaryUpdate): Promise<VideoFrame> {
    // An H.264 key frame opens with a start code. A VP8 one has its own mark, 0x9d, in the fourth byte.
    const codec = data[3] === 0x9d ? 'vp8' : 'avc1.42e033';
    if (key && (this.#decoder?.state !== 'configured' || codec + matrix !== this.#format)) this.#open(codec, matrix);
    const decoder = this.#decoder;
    if (!decoder) throw new Error('video did not start with a key frame');
    let timer: ReturnType<typeof setTimeout> | undefined;
    try {
      return await new Promise<VideoFrame>((resolve, reject) => {
        this.#pending = { resolve, reject };
        timer = setTimeout(() => reject(new Error('the video decoder gave no frame')), DECODE_WAIT_MS);
        decoder.decode(new EncodedVideoChunk({ type: key ? 'key' : 'delta', timestamp: id, data }));
      });
    } catch (error) {
      this.close();
      throw error;
    } finally {
      clearTimeout(timer);
      this.#pending = undefined;
    }
  }

  close(): void {
    if (this.#decoder?.state === 'configured') this.#decoder.close();
    this.#decoder = undefined;
  }

  #open(codec: string, matrix: BinaryUpdate['matrix']): void {
    this.close();
    this.#format = codec + matrix;
    this.#decoder = new VideoDecoder({
      output: (frame) => (this.#pending ? this.#pending.resolve(frame) : frame.close()),
      error: (cause) => this.#pending?.reject(cause),
    });
    // Hardware decoders may hold frames back, and each frame here must be painted before the next is handed over.
    this.#decoder.configure({
      codec,
      // VP8 has no way to state its colours. Frames that were made from JPEGs keep theirs.
      colorSpace: { fullRange: !matrix, matrix: matrix ?? 'smpte170m', primaries: 'bt709', transfer: 'iec61966-2-1' },
      optimizeForLatency: true,
      hardwareAcceleration: 'prefer-software',
    });
  }
}
