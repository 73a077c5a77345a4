import { CloseCode } from '@browser-stream/protocol';
import type { WebSocket, WebSocketServer } from 'ws';
import { LIMITS } from '../limits.js';

const CLOSE_WAIT_MS = 1000;
const LONGEST_REASON_BYTES = 123;
// What a socket reports when it ended with no closing handshake.
const ABNORMAL = 1006;

/** Whether a close code means that the link was lost, and not that the peer chose to go. */
export function wasCut(code: number): boolean {
  return code === ABNORMAL || code === CloseCode.LinkLost || code === CloseCode.TokenExpired;
}

/** Closes a socket politely, and cuts it if the peer does not answer. A long reason is cut between characters. */
export function dismiss(socket: WebSocket, code: number, reason: string, waitMs = CLOSE_WAIT_MS): void {
  const { read } = new TextEncoder().encodeInto(reason, new Uint8Array(LONGEST_REASON_BYTES));
  const timer = setTimeout(() => socket.terminate(), waitMs);
  socket.once('close', () => clearTimeout(timer)).close(code, reason.slice(0, read));
}

export async function dismissAll({ clients }: WebSocketServer, code: number, reason: string): Promise<void> {
  const closed = [...clients].map((socket) => new Promise((resolve) => socket.once('close', resolve)));
  for (const socket of clients) dismiss(socket, code, reason);
  await Promise.all(closed);
}

/**
 * Closes a socket when its token expires. A token may last longer than a timer can, so the wait is taken in parts.
 * Returns a function that sets a new time.
 */
export function dismissAt(expiresAt: number, socket: WebSocket): (newTime: number) => void {
  let timer: NodeJS.Timeout;
  const wait = (): void => {
    timer = setTimeout(check, Math.min(expiresAt - Date.now(), LIMITS.durationMs));
  };
  const check = (): void =>
    Date.now() < expiresAt ? wait() : dismiss(socket, CloseCode.TokenExpired, 'The token has expired.');
  wait();
  socket.once('close', () => clearTimeout(timer));
  return (newTime) => {
    clearTimeout(timer);
    expiresAt = newTime;
    if (socket.readyState === socket.OPEN) wait();
  };
}
