import { spawn } from 'node:child_process';
import { randomBytes } from 'node:crypto';
import { once } from 'node:events';
import { mkdtemp, open, rm, writeFile, type FileHandle } from 'node:fs/promises';
import { join } from 'node:path';
import type { Readable } from 'node:stream';
import type { Size } from '../../../size.js';
import { within } from '../../../timing/within.js';

export const COOKIE_KIND = 'MIT-MAGIC-COOKIE-1';
const START_MS = 15_000;
const ANY_HOST = Buffer.from([0xff, 0xff]);

/** A running X server that draws into memory. */
export interface Xvfb {
  number: number;
  /** What a client must present. `authorityFile` holds it for the browser. */
  cookie: Buffer;
  authorityFile: string;
  /** The screen, as an XWD file. */
  screen: FileHandle;
  stop(): Promise<void>;
}

/** One entry of an Xauthority file, for any host and any display number. */
function authorityEntry(cookie: Buffer): Buffer {
  const fields = ['', '', COOKIE_KIND, cookie].map((field) => Buffer.from(field));
  return Buffer.concat([ANY_HOST, ...fields.flatMap((field) => [Buffer.from([0, field.length]), field])]);
}

/** Starts a server that opens no port, admits only holders of its cookie, and ends when its last client has gone. */
export async function startXvfb(executable: string, { width, height }: Size, scratch: string): Promise<Xvfb> {
  const cookie = randomBytes(16);
  const authorityFile = join(scratch, 'Xauthority');
  await writeFile(authorityFile, authorityEntry(cookie), { mode: 0o600 });
  // On a disk, the server would write the screen out after every change.
  const folder = await mkdtemp('/dev/shm/browser-stream-');
  const screenArgs = ['-screen', '0', `${width}x${height}x24`, '-fbdir', folder, '-nocursor'];
  const server = spawn(
    executable,
    ['-displayfd', '3', '-auth', authorityFile, '-nolisten', 'tcp', '-terminate', ...screenArgs],
    // Detached, or Ctrl+C would end it under a browser that is still closing.
    { stdio: ['ignore', 'ignore', 'pipe', 'pipe'], detached: true },
  );
  let complaints = '';
  server.stderr!.on('data', (text) => (complaints = `${complaints}${text}`.slice(-500)));
  const ended = once(server, 'close').catch((error: unknown) => void (complaints = String(error)));
  try {
    const ready = once(server.stdio[3] as Readable, 'data');
    const number = parseInt(String(await within(START_MS, Promise.race([ready, ended.then(() => undefined)]))));
    if (Number.isNaN(number)) throw new Error(complaints.replace(/\(EE\)|\s+/g, ' ').trim() || 'it did not answer');
    const screen = await open(join(folder, 'Xvfb_screen0'));
    const stop = async (): Promise<void> => {
      server.kill();
      await Promise.all([ended, screen.close()]);
    };
    return { number, cookie, authorityFile, screen, stop };
  } catch (error) {
    server.kill();
    throw error;
  } finally {
    // The open file outlives its name, and so nothing is left behind even if this process is killed.
    await rm(folder, { recursive: true, force: true });
  }
}
