import type { VideoSettings } from '../../../picture-source.js';
import { fromBase64, toBase64 } from './platform.js';
import { captureOf, type CapturedFrame, type TabCapture } from './tab-capture.js';

export interface EncodedFrame {
  key: boolean;
  /** In base64, and empty if there was nothing to encode. */
  data: string;
  capturedAt?: number;
  captureFailure?: string;
}

interface TabSource {
  targetId: string;
  matrix: VideoMatrixCoefficients;
  width: number;
  height: number;
}

interface Channel {
  encoder: VideoEncoder;
  format: string;
  bitrate: number;
  frames: number;
  capture?: TabCapture;
  last?: CapturedFrame;
  settle?: { resolve(chunk?: EncodedVideoChunk): void; reject(cause: unknown): void };
}

const NOTHING = { key: false, data: '' };
const H264 = { codec: 'avc1.42e033', avc: { format: 'annexb' } } as const;
let hasH264: Promise<boolean | undefined>;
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

async function encodeFrame(
  channel: Channel,
  image: VideoFrame,
  framerate: number,
  settings: VideoSettings,
): Promise<EncodedFrame> {
  const { width, height, key, bitrate, h264 } = settings;
  const duration = Math.round(1e6 / framerate);
  const frame = new VideoFrame(image, { timestamp: channel.frames++ * duration, duration });
  let timer: ReturnType<typeof setTimeout> | undefined;
  try {
    hasH264 ??= VideoEncoder.isConfigSupported({ ...H264, width: 1280, height: 720 }).then(
      ({ supported }) => supported,
    );
    // VP8's threads spin while they wait, which is ruinous when cores are few. VP9 and AV1 take three times as long.
    const fitsH264 = h264 && width % 2 === 0 && height % 2 === 0 && width * height <= 4096 * 2304;
    const codec = fitsH264 && (await hasH264) ? H264 : { codec: 'vp8' };
    const format = `${codec.codec} ${width}x${height}`;
    const restarts = channel.format !== format;
    if (restarts || bitrate !== channel.bitrate) {
      channel.encoder.configure({ ...codec, width, height, bitrate, framerate, latencyMode: 'realtime' });
      Object.assign(channel, { format, bitrate });
    }
    const chunk = await new Promise<EncodedVideoChunk | undefined>((resolve, reject) => {
      channel.settle = { resolve, reject };
      channel.encoder.encode(frame, { keyFrame: key || restarts });
      // Rate control may skip a frame, and says so only by having nothing to flush.
      timer = setTimeout(() => channel.encoder.flush().then(() => resolve(undefined), reject), 100);
    });
    return chunk ? { key: chunk.type === 'key', data: toBase64(chunk) } : NOTHING;
  } finally {
    clearTimeout(timer);
    frame.close();
  }
}

async function encodeJpeg(channel: Channel, jpeg: string, settings: VideoSettings): Promise<EncodedFrame> {
  // This decoder hands over the JPEG's own YUV planes, where a bitmap would be converted to RGB and back.
  const decoder = new ImageDecoder({ type: 'image/jpeg', data: fromBase64(jpeg), colorSpaceConversion: 'none' });
  const { image } = await decoder.decode();
  return encodeFrame(channel, image, 30, settings).finally(() => [image, decoder].forEach((each) => each.close()));
}

/** H.264 repeats what a frame claims of its colours, and decoders believe that. Only a copy can claim something else. */
async function withMatrix(frame: VideoFrame, matrix: VideoMatrixCoefficients): Promise<VideoFrame> {
  if (frame.colorSpace.matrix === matrix) return frame.clone();
  const { width: codedWidth, height: codedHeight } = frame.visibleRect!;
  const colorSpace = { matrix, fullRange: false, primaries: 'bt709', transfer: 'iec61966-2-1' } as const;
  const description = { format: frame.format!, codedWidth, codedHeight, timestamp: 0, colorSpace };
  const planes = new ArrayBuffer(frame.allocationSize());
  await frame.copyTo(planes);
  return new VideoFrame(planes, { ...description, transfer: [planes] } as VideoFrameBufferInit);
}

export async function encode(id: number, source: string | TabSource, settings: VideoSettings): Promise<EncodedFrame> {
  const channel = channels.get(id) ?? open(id);
  if (typeof source === 'string') return encodeJpeg(channel, source, settings);
  let captured;
  try {
    channel.capture = captureOf(source.targetId);
    captured = await channel.capture.frameAfter(channel.last, id, source.width, source.height);
  } catch (error) {
    return { ...NOTHING, captureFailure: String(error) };
  }
  if (!captured) return NOTHING;
  channel.last = captured;
  const frame = await withMatrix(captured.frame, source.matrix);
  const encoded = await encodeFrame(channel, frame, 60, settings).finally(() => frame.close());
  return { ...encoded, capturedAt: captured.capturedAt };
}

export async function close(id: number): Promise<void> {
  const channel = channels.get(id);
  channels.delete(id);
  if (channel?.encoder.state === 'configured') channel.encoder.close();
  await channel?.capture?.release(id);
}
