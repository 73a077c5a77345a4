import { appendFileSync, renameSync, statSync } from 'node:fs';
import { readFile } from 'node:fs/promises';
import { join } from 'node:path';
import { unlessMissing } from '../errors.js';
import { LIMITS } from '../limits.js';
import { privateFolder } from './private-folder.js';

const olderHalfOf = (path: string): string => `${path}.1`;

export async function logPathOf(session: string): Promise<string> {
  return join(await privateFolder(), `${session}.log`);
}

/**
 * Appends at once, so that the last line before a crash is kept. The log is two files: when the newer one has half of
 * what is allowed, it replaces the older.
 */
export function appendToLog(path: string, line: string, limit: number = LIMITS.logFileBytes): void {
  const size = statSync(path, { throwIfNoEntry: false })?.size ?? 0;
  if (size && size + Buffer.byteLength(line) > limit / 2) renameSync(path, olderHalfOf(path));
  appendFileSync(path, line, { mode: 0o600 });
}

export async function readLogFile(session: string): Promise<{ path: string; lines: string[] }> {
  const path = await logPathOf(session);
  const halves = await Promise.all(
    [olderHalfOf(path), path].map((file) => readFile(file, 'utf8').catch(unlessMissing)),
  );
  if (halves.every((text) => text === undefined))
    throw new Error(
      `Session "${session}" has no log file. Only "browser-stream open" writes one; "serve" logs to stderr.`,
    );
  return { path, lines: halves.join('').split('\n').filter(Boolean) };
}
