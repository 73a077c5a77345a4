import { createHash } from 'node:crypto';
import { mkdtemp, readdir, readlink, rm } from 'node:fs/promises';
import { hostname, tmpdir } from 'node:os';
import { join } from 'node:path';
import { unlessMissing } from './errors.js';
import type { Log } from './log/log.js';

function isRunning(pid: number): boolean {
  try {
    return process.kill(pid, 0);
  } catch (error) {
    return (error as NodeJS.ErrnoException).code !== 'ESRCH';
  }
}

/**
 * A name for this user's processes in this PID namespace of this machine. Containers can share a temporary folder, and
 * a process id from another one says nothing about whether its daemon still runs.
 */
async function processScope(): Promise<string> {
  const namespace = await readlink('/proc/self/ns/pid').catch(unlessMissing);
  return createHash('sha256').update(`${hostname()} ${namespace} ${process.getuid?.()}`).digest('hex').slice(0, 8);
}

/** Removes a folder, retrying because a closing browser may still be writing to it. A failure is logged. */
export function removeFolder(path: string, log: Log): Promise<void> {
  return rm(path, { recursive: true, force: true, maxRetries: 5 }).catch(log.unexpected('removing a temporary folder'));
}

/** Makes a private temporary folder, and removes those of daemons that were killed before they could. */
export async function createScratch(log: Log, parent = tmpdir()): Promise<string> {
  const prefix = `browser-stream-${await processScope()}-`;
  for (const name of await readdir(parent)) {
    const pid = name.startsWith(prefix) && parseInt(name.slice(prefix.length));
    if (pid && !isRunning(pid)) await removeFolder(join(parent, name), log);
  }
  return mkdtemp(join(parent, `${prefix}${process.pid}-`));
}
