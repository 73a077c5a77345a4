import { parseClientMessage } from '@browser-stream/protocol';
import type { WebSocket } from 'ws';
import { Refusal } from '../errors.js';
import { LIMITS } from '../limits.js';
import type { Log } from '../log/log.js';
import { dismissAt } from './dismiss.js';
import type { Grant } from './tokens.js';

// Longer than any token, and short enough that looking for the word costs nothing.
const LONGEST_RENEWAL_BYTES = 16 * 1024;

/**
 * Ends a connection when its token expires, and lets the viewer hand in a newer one before that. The new token must be
 * for the same role and user, since everything that the connection was granted follows from those. Returns a
 * function that gives the grant in force.
 */
export function expireUnlessRenewed(
  socket: WebSocket,
  grant: Grant,
  admit: (token: string) => Promise<Grant>,
  log: Log,
): () => Grant {
  const postpone = dismissAt(grant.expiresAt ?? Infinity, socket);
  const renew = async (data: Buffer): Promise<void> => {
    const parsed = parseClientMessage(data.toString());
    if (parsed.kind !== 'message' || parsed.message.type !== 'renew') return;
    const next = await admit(parsed.message.token).catch((error: unknown) =>
      error instanceof Refusal
        ? void log.info('A new token was refused', { reason: error.message })
        : Promise.reject(error),
    );
    const ok = next?.role === grant.role && next.user === grant.user;
    if (ok) postpone((grant = next).expiresAt ?? Infinity);
    if (socket.bufferedAmount < LIMITS.queuedEventBytes) socket.send(JSON.stringify({ type: 'renewed', ok }));
  };
  const onMessage = (data: Buffer): unknown =>
    data.length <= LONGEST_RENEWAL_BYTES && data.includes('"renew"') && renew(data);
  socket.on('message', log.guard('renewing a token', onMessage));
  return () => grant;
}
