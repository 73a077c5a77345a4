import type { WebSocket } from 'ws';

const SILENT_BEATS = 3;

/** Pings, so that idle proxies leave the connection alone, and cuts it once the peer has been silent for three beats. */
export function keepAlive(socket: WebSocket, intervalMs: number): void {
  let silentBeats = 0;
  const heard = (): void => void (silentBeats = 0);
  const timer = setInterval(() => {
    // While we are not reading, silence says nothing about the peer.
    if (!socket.isPaused && ++silentBeats >= SILENT_BEATS) socket.terminate();
    else socket.ping();
  }, intervalMs);
  socket
    .on('pong', heard)
    .on('message', heard)
    .once('close', () => clearInterval(timer));
}
