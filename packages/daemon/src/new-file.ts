import { mkdir, open, type FileHandle } from 'node:fs/promises';
import { dirname } from 'node:path';
import { describeError } from './errors.js';

/** Opens a file for a recording, which only its owner can read. It never replaces one. */
export async function createNewFile(path: string): Promise<FileHandle> {
  try {
    await mkdir(dirname(path), { recursive: true });
    return await open(path, 'wx', 0o600);
  } catch (error) {
    const exists = (error as NodeJS.ErrnoException).code === 'EEXIST';
    throw new Error(
      exists
        ? `${path} already exists. Pick another name, or pass --overwrite.`
        : `Could not write ${path} (${describeError(error)}). Pick another place.`,
      { cause: error },
    );
  }
}
