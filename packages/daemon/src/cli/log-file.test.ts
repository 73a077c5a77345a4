import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { expect, it, onTestFinished, vi } from 'vitest';
import { appendToLog, logPathOf, readLogFile } from './log-file.js';
import { createLogger } from './logger.js';

it('keeps the newest lines, in order, within its limit', async () => {
  const folder = mkdtempSync(join(tmpdir(), 'logs-'));
  vi.stubEnv('XDG_RUNTIME_DIR', folder);
  onTestFinished(() => (vi.unstubAllEnvs(), rmSync(folder, { recursive: true })));
  await expect(readLogFile('job')).rejects.toThrow('has no log file');
  const written = Array.from({ length: 500 }, (_, index) => `line ${index}`);
  for (const line of written) appendToLog(await logPathOf('job'), `${line}\n`, 1000);
  const { lines } = await readLogFile('job');
  expect(lines).toEqual(written.slice(-lines.length));
  expect(lines.join('\n').length).toSatisfy((bytes) => bytes > 490 && bytes <= 1000);
});

it.each(['text', 'json'])('writes one %s line that a terminal cannot take for a command', (logFormat) => {
  const lines = [];
  const logger = createLogger({ logFormat, logLevel: 'warn' }, (line) => lines.push(line));
  logger.info({}, 'Too quiet');
  logger.warn({ reason: 'a\nb\u001b[2J\u009b' }, 'Refused');
  expect(lines).toEqual([expect.stringMatching(/^\P{Cc}*warn\P{Cc}*Refused\P{Cc}*\n$/iu)]);
});
