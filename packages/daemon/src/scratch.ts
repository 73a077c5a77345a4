import { mkdtemp, readdir, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { ignore } from './errors.js';

function isRunning(pid: number): boolean {
  try {
    return process.kill(pid, 0);
  } catch (error) {
    return (error as NodeJS.ErrnoException).code !== 'ESRCH';
  }
}

/** Removes a folder, retrying because a closing browser may still be writing to it. */
export function removeFolder(path: string): Promise<void> {
  return rm(path, { recursive: true, force: true, maxRetries: 5 });
}

/** Makes a private temporary folder, and removes those of daemons that were killed before they could. */
export async function createScratch(): Promise<string> {
  for (const name of await readdir(tmpdir())) {
    const pid = /^browser-stream-pid(\d+)-/.exec(name)?.[1];
    if (pid && !isRunning(Number(pid))) await removeFolder(join(tmpdir(), name)).catch(ignore);
  }
  return mkdtemp(join(tmpdir(), `browser-stream-pid${process.pid}-`));
}
