import type { ServerResponse } from 'node:http';
import { LIMITS } from '../limits.js';
import type { SoundOutlet } from '../session/context.js';

const KEEP_ALIVE_MS = 15_000;

/** Stops nginx from holding an answer back until it has a buffer's worth. */
export const UNBUFFERED = { 'X-Accel-Buffering': 'no' };

/** Makes an endless answer out of Opus packets, each after two bytes of its length. */
export function openSoundStream(response: ServerResponse): SoundOutlet {
  const write = (opus: Uint8Array): void => {
    // Late sound is worth less than none.
    if (response.writableEnded || response.writableLength > LIMITS.queuedSoundBytes) return;
    response.write(Buffer.concat([Buffer.from([opus.length >> 8, opus.length & 0xff]), opus]));
  };
  response.writeHead(200, { 'Content-Type': 'application/octet-stream', ...UNBUFFERED });
  // An empty packet keeps proxies from closing the connection while the page is silent.
  const sendEmpty = (): void => write(new Uint8Array());
  sendEmpty();
  const timer = setInterval(sendEmpty, KEEP_ALIVE_MS).unref();
  response.once('close', () => clearInterval(timer));
  return { write, end: () => response.end() };
}
