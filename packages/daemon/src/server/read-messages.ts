import { maySend, parseClientMessage, type ClientMessage, type Role } from '@browser-stream/protocol';
import type { WebSocket } from 'ws';
import { LIMITS } from '../limits.js';
import type { Log } from '../log/log.js';
import { RateLimit } from '../timing/rate-limit.js';

/** A message counts as one, and as one more for each full kilobyte. */
const weightOf = ({ length }: Buffer): number => 1 + Math.floor(length / 1024);

/** ws answers each ping frame by itself, past every bound on what is queued for a viewer. */
function boundPongs(socket: WebSocket): void {
  let unread = 0;
  let buffered = 0;
  socket.on('ping', () => {
    unread = socket.bufferedAmount > buffered ? unread + 1 : 0;
    buffered = socket.bufferedAmount;
    if (unread > LIMITS.unreadPongs) socket.terminate();
  });
}

/**
 * Hands over each valid message that the role may send, and ignores the rest. A viewer that sends too fast is read
 * more slowly, which loses nothing and delays nobody else.
 */
export function readMessages(
  socket: WebSocket,
  role: Role,
  log: Log,
  receive: (message: ClientMessage, weight: number) => void,
): void {
  const rate = new RateLimit(LIMITS.messagesPerSecond, LIMITS.messageBurst);
  const deliver = log.guard("handling a viewer's message", receive);
  const resumeWhenWithinRate = (): void => {
    const wait = rate.spend(0);
    if (wait > 0 && socket.readyState === socket.OPEN) setTimeout(resumeWhenWithinRate, wait + 10).unref();
    else socket.resume();
  };
  const charge = (data: Buffer): void => {
    if (rate.spend(weightOf(data)) === 0 || socket.isPaused) return;
    socket.pause();
    resumeWhenWithinRate();
  };
  boundPongs(socket);
  socket.on('ping', charge).on('pong', charge);
  socket.on('message', (data: Buffer, isBinary) => {
    charge(data);
    // A viewer that was told to go can keep sending until its socket is cut.
    if (isBinary || socket.readyState !== socket.OPEN) return;
    const parsed = parseClientMessage(data.toString());
    if (parsed.kind === 'message' && maySend(role, parsed.message.type)) deliver(parsed.message, weightOf(data));
    else log.debug('A message was ignored', { why: parsed.kind === 'message' ? 'not allowed' : parsed.kind });
  });
}
