export interface VideoSettings {
  width: number;
  height: number;
  key: boolean;
  /** VP9's, from 0 (best) to 63. */
  quantizer: number;
}

interface VideoScript {
  encode(id: number, jpeg: string, settings: VideoSettings): Promise<{ key: boolean; data: string }>;
  close(id: number): void;
}

/** Runs in the hidden page, from its source text, so it may use nothing from outside its own body. */
export function createVideoScript(): VideoScript {
  interface Channel {
    encoder: VideoEncoder;
    size: string;
    frames: number;
    settle?: { resolve(chunk: EncodedVideoChunk): void; reject(cause: unknown): void };
  }
  // TypeScript's library does not have these yet.
  type Base64Bytes = Uint8Array & { toBase64(): string };
  const { fromBase64 } = Uint8Array as unknown as { fromBase64(text: string): Uint8Array<ArrayBuffer> };
  const channels = new Map<number, Channel>();
  if (typeof VideoEncoder !== 'function' || !fromBase64) throw new Error('this browser is too old to encode video');

  const open = (id: number): Channel => {
    const encoder = new VideoEncoder({
      output: (chunk) => channel.settle?.resolve(chunk),
      error: (cause) => channel.settle?.reject(cause),
    });
    const channel: Channel = { encoder, size: '', frames: 0 };
    channels.set(id, channel);
    return channel;
  };

  return {
    async encode(id, jpeg, { width, height, key, quantizer }) {
      const channel = channels.get(id) ?? open(id);
      const resized = channel.size !== `${width}x${height}`;
      if (resized) {
        // A fixed quantizer spends only what the picture needs, and never drops a frame as rate control would.
        channel.encoder.configure({
          codec: 'vp09.00.51.08',
          width,
          height,
          bitrateMode: 'quantizer',
          latencyMode: 'realtime',
          hardwareAcceleration: 'prefer-software',
        });
        channel.size = `${width}x${height}`;
      }
      // This decoder hands over the JPEG's own YUV planes, where a bitmap would be converted to RGB and back.
      const decoder = new ImageDecoder({ type: 'image/jpeg', data: fromBase64(jpeg), colorSpaceConversion: 'none' });
      const { image } = await decoder.decode();
      const frame = new VideoFrame(image, { timestamp: channel.frames++ * 33_333 });
      try {
        const chunk = await new Promise<EncodedVideoChunk>((resolve, reject) => {
          channel.settle = { resolve, reject };
          channel.encoder.encode(frame, { keyFrame: key || resized, vp9: { quantizer } } as VideoEncoderEncodeOptions);
        });
        const bytes = new Uint8Array(chunk.byteLength) as Base64Bytes;
        chunk.copyTo(bytes);
        return { key: chunk.type === 'key', data: bytes.toBase64() };
      } finally {
        for (const each of [frame, image, decoder]) each.close();
      }
    },
    close(id) {
      const encoder = channels.get(id)?.encoder;
      if (encoder?.state === 'configured') encoder.close();
      channels.delete(id);
    },
  };
}
