export interface VideoSettings {
  width: number;
  height: number;
  key: boolean;
  /** Bits a second, at 30 frames a second. */
  bitrate: number;
  /** Whether the viewer may be sent H.264. If not, or if this browser lacks it, it gets VP8. */
  h264: boolean;
}

interface Channel {
  encoder: VideoEncoder;
  format: string;
  bitrate: number;
  frames: number;
  settle?: { resolve(chunk?: EncodedVideoChunk): void; reject(cause: unknown): void };
}

// TypeScript's library does not have these yet.
type Base64Bytes = Uint8Array & { toBase64(): string };
const { fromBase64 } = Uint8Array as unknown as { fromBase64(text: string): Uint8Array<ArrayBuffer> };
if (typeof VideoEncoder !== 'function' || !fromBase64) throw new Error('this browser is too old to encode video');

const H264 = { codec: 'avc1.42e033', avc: { format: 'annexb' } } as const;
const hasH264 = VideoEncoder.isConfigSupported({ ...H264, width: 1280, height: 720 }).then(
  ({ supported }) => supported,
);
const channels = new Map<number, Channel>();

function open(id: number): Channel {
  const encoder = new VideoEncoder({
    output: (chunk) => channel.settle?.resolve(chunk),
    error: (cause) => channel.settle?.reject(cause),
  });
  const channel: Channel = { encoder, format: '', bitrate: 0, frames: 0 };
  channels.set(id, channel);
  return channel;
}

async function encode(id: number, jpeg: string, settings: VideoSettings): Promise<{ key: boolean; data: string }> {
  const { width, height, key, bitrate, h264 } = settings;
  const channel = channels.get(id) ?? open(id);
  // VP8's threads spin while they wait, which is ruinous when cores are few. VP9 and AV1 take three times as long.
  const fitsH264 = h264 && width % 2 === 0 && height % 2 === 0 && width * height <= 4096 * 2304;
  const codec = fitsH264 && (await hasH264) ? H264 : { codec: 'vp8' };
  const format = `${codec.codec} ${width}x${height}`;
  const restarts = channel.format !== format;
  if (restarts || bitrate !== channel.bitrate) {
    channel.encoder.configure({ ...codec, width, height, bitrate, framerate: 30, latencyMode: 'realtime' });
    Object.assign(channel, { format, bitrate });
  }
  // This decoder hands over the JPEG's own YUV planes, where a bitmap would be converted to RGB and back.
  const decoder = new ImageDecoder({ type: 'image/jpeg', data: fromBase64(jpeg), colorSpaceConversion: 'none' });
  const { image } = await decoder.decode();
  const frame = new VideoFrame(image, { timestamp: channel.frames++ * 33_333, duration: 33_333 });
  let timer: ReturnType<typeof setTimeout> | undefined;
  try {
    const chunk = await new Promise<EncodedVideoChunk | undefined>((resolve, reject) => {
      channel.settle = { resolve, reject };
      channel.encoder.encode(frame, { keyFrame: key || restarts });
      // Rate control may skip a frame, and says so only by having nothing to flush.
      timer = setTimeout(() => channel.encoder.flush().then(() => resolve(undefined), reject), 100);
    });
    if (!chunk) return { key: false, data: '' };
    const bytes = new Uint8Array(chunk.byteLength) as Base64Bytes;
    chunk.copyTo(bytes);
    return { key: chunk.type === 'key', data: bytes.toBase64() };
  } finally {
    clearTimeout(timer);
    for (const each of [frame, image, decoder]) each.close();
  }
}

function close(id: number): void {
  const encoder = channels.get(id)?.encoder;
  if (encoder?.state === 'configured') encoder.close();
  channels.delete(id);
}

// This module is the hidden page's whole script, and the daemon calls it through this name.
Object.assign(globalThis, { video: { encode, close } });
