import { once } from 'node:events';
import { chmod, rm } from 'node:fs/promises';
import { createServer, request, type Server } from 'node:http';
import { connect } from 'node:net';
import { userInfo } from 'node:os';
import { join } from 'node:path';
import { json } from 'node:stream/consumers';
import { describeError } from '../errors.js';
import { privateFolder } from './private-folder.js';

export interface Command {
  name: string;
  argument?: unknown;
}

export const proxySocketName = (session: string): string => `${session}+proxy`;

export class NoSuchSession extends Error {}
export class SessionTaken extends Error {}

// The shortest limit on a socket's path, macOS's. Past it the path is cut short in silence.
const LONGEST_PATH = 103;

async function socketPath(session: string): Promise<string> {
  if (process.platform === 'win32') return `\\\\.\\pipe\\browser-stream-${userInfo().username}-${session}`;
  const path = join(await privateFolder(), `${session}.sock`);
  if (Buffer.byteLength(path) > LONGEST_PATH)
    throw new Error(
      `${path} is too long for a socket. Use a shorter session name, or set XDG_RUNTIME_DIR to a shorter folder.`,
    );
  return path;
}

async function isAnswered(path: string): Promise<boolean> {
  const socket = connect(path);
  const [{ status }] = await Promise.allSettled([once(socket, 'connect')]);
  socket.destroy();
  return status === 'fulfilled';
}

/** Claims a session's name and answers its commands. `signal` aborts if the caller goes away first. */
export async function listenForCommands(
  session: string,
  run: (command: Command, signal: AbortSignal) => Promise<unknown>,
): Promise<Server> {
  const path = await socketPath(session);
  const server = createServer((incoming, response) => {
    const caller = new AbortController();
    response.once('close', () => caller.abort());
    json(incoming)
      .then((command) => run(command as Command, caller.signal))
      .then(
        (data) => response.end(JSON.stringify({ data })),
        (error: unknown) => response.end(JSON.stringify({ error: describeError(error) })),
      );
  });
  try {
    await once(server.listen(path), 'listening');
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code !== 'EADDRINUSE') throw error;
    if (await isAnswered(path))
      throw new SessionTaken(
        `Session "${session}" is already running. End it with "browser-stream close", or pick another name with --session.`,
      );
    await rm(path, { force: true });
    await once(server.listen(path), 'listening');
  }
  if (process.platform !== 'win32') await chmod(path, 0o600);
  return server;
}

export async function sendCommand(session: string, command: Command): Promise<unknown> {
  const outgoing = request({ socketPath: await socketPath(session), method: 'POST', agent: false }).end(
    JSON.stringify(command),
  );
  const [response] = await once(outgoing, 'response').catch(({ code }: NodeJS.ErrnoException) => {
    if (code === 'ENOENT' || code === 'ECONNREFUSED')
      throw new NoSuchSession(
        `No session "${session}" is running. Start one with "browser-stream open <url>" or "browser-stream serve".`,
      );
    throw new Error(`Session "${session}" ended before it answered.`);
  });
  const { data, error } = (await json(response)) as { data?: unknown; error?: string };
  if (error !== undefined) throw new Error(error);
  return data;
}
