import { lstat, mkdir } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';

/** The folder that holds this user's control sockets and logs. */
export async function privateFolder(): Promise<string> {
  const uid = process.getuid?.();
  const folder = join(process.env.XDG_RUNTIME_DIR || tmpdir(), `browser-stream-${uid ?? 'user'}`);
  await mkdir(folder, { mode: 0o700, recursive: true });
  const stats = await lstat(folder);
  // Windows has no such modes, and gives each user a temporary folder of their own.
  if (!stats.isDirectory() || (uid !== undefined && (stats.uid !== uid || stats.mode & 0o077)))
    throw new Error(`${folder} must be a folder that only you can open. Remove it and try again.`);
  return folder;
}
