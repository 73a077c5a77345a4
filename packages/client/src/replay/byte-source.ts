import { StreamError } from '../stream-error.js';

/** A file that can be read in parts. */
export interface ByteSource {
  size: number;
  read(from: number, to: number): Promise<Uint8Array<ArrayBuffer>>;
}

const fromBlob = (blob: Blob): ByteSource => ({
  size: blob.size,
  read: async (from, to) => new Uint8Array(await blob.slice(from, to).arrayBuffer()),
});

async function request(url: string | URL, options: RequestInit): Promise<Response> {
  const response = await fetch(url, options).catch((cause: unknown) => {
    const message = 'Cannot reach the replay. Check its address, and that its server allows this origin.';
    throw new StreamError('unreachable', message, { cause });
  });
  // An empty file has no first byte to give.
  if (response.ok || response.status === 416) return response;
  throw new StreamError('unreachable', `The replay's server answered ${response.status}. Check its address.`);
}

/** Reads by HTTP ranges. From a server that has none, it takes the whole file once. */
export async function openByteSource(source: string | URL | Blob, signal?: AbortSignal): Promise<ByteSource> {
  if (source instanceof Blob) return fromBlob(source);
  const range = (from: number, to: number): Promise<Response> =>
    request(source, { signal, headers: { Range: `bytes=${from}-${to - 1}` } });
  const first = await range(0, 1);
  const body = await first.blob();
  if (first.status !== 206) return fromBlob(body);
  // Another origin hides the first of these headers unless it is set up not to.
  const size =
    first.headers.get('Content-Range')?.split('/')[1] ??
    (await request(source, { signal, method: 'HEAD' })).headers.get('Content-Length');
  return {
    size: Number(size) || 0,
    read: async (from, to) =>
      new Uint8Array(from < to ? await (await range(from, to)).arrayBuffer() : new ArrayBuffer(0)),
  };
}
