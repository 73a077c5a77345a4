import { maySend, parseClientMessage, type ClientMessage, type Role } from '@browser-stream/protocol';
import type { WebSocket } from 'ws';
import { systemClock } from '../delivery/clock.js';
import { RateLimit } from '../delivery/rate-limit.js';
import { LIMITS } from '../limits.js';

const BYTES_PER_MESSAGE = 1024;

/**
 * Hands over each valid message that the role may send, and ignores the rest. A viewer that sends too fast is read
 * more slowly, which loses nothing and delays nobody else.
 */
export function readMessages(socket: WebSocket, role: Role, receive: (message: ClientMessage) => void): void {
  const rate = new RateLimit(systemClock, LIMITS.messagesPerSecond, LIMITS.messageBurst);
  const resumeWhenPaid = (): void => {
    const wait = rate.spend(0);
    if (wait > 0 && socket.readyState === socket.OPEN) setTimeout(resumeWhenPaid, wait + 10).unref();
    else socket.resume();
  };
  const charge = ({ length }: Buffer): void => {
    if (rate.spend(Math.ceil((length + 1) / BYTES_PER_MESSAGE)) === 0 || socket.isPaused) return;
    socket.pause();
    resumeWhenPaid();
  };
  socket.on('ping', charge).on('message', (data: Buffer, isBinary) => {
    charge(data);
    // A viewer that was told to go can keep sending until its socket is cut.
    if (isBinary || socket.readyState !== socket.OPEN) return;
    const parsed = parseClientMessage(data.toString());
    if (parsed.kind === 'message' && maySend(role, parsed.message.type)) receive(parsed.message);
  });
}
