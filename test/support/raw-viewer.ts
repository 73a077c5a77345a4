import { once } from 'node:events';
import { WebSocket } from 'ws';

const WAIT_MS = 20_000;

/**
 * Connects a viewer that does nothing by itself, not even ack. A refused upgrade rejects with
 * "Unexpected server response: <status>". A binary message is recorded as `{ type: 'binary', data }`.
 */
export async function connectViewer(url, wsOptions = {}) {
  const socket = new WebSocket(url, wsOptions);
  const messages = [];
  socket.on('message', (data, binary) => messages.push(binary ? { type: 'binary', data } : JSON.parse(data)));
  const closed = new Promise((resolve) => socket.on('close', (code, why) => resolve({ code, reason: String(why) })));
  await once(socket, 'open');
  socket.on('error', () => {});

  const all = (type) => messages.filter((message) => message.type === type);
  const send = (message) => socket.send(typeof message === 'string' ? message : JSON.stringify(message));

  /** The first message of this type that `matches`, which may be async, among those from index `from` on. */
  async function waitFor(type, matches = () => true, from = 0) {
    const signal = AbortSignal.timeout(WAIT_MS);
    for (let index = from; ; index++) {
      while (index >= messages.length) {
        await once(socket, 'message', { signal }).catch(() => {
          const last = JSON.stringify(all(type).at(-1))?.slice(0, 600);
          throw new Error(`No "${type}" message matched ${matches}. The last was ${last}.`);
        });
      }
      if (messages[index].type === type && (await matches(messages[index]))) return messages[index];
    }
  }

  return {
    socket,
    messages,
    /** Resolves with `{ code, reason }`. */
    closed,
    all,
    last: (type) => all(type).at(-1),
    send,
    waitFor,
    /** As `waitFor`, but only for messages that are yet to come. */
    next: (type, matches) => waitFor(type, matches, messages.length),
    click(x, y) {
      for (const eventType of ['mousePressed', 'mouseReleased'])
        send({ type: 'input_mouse', eventType, x, y, button: 'left', clickCount: 1 });
    },
    close() {
      socket.terminate();
      return closed;
    },
  };
}
