import { execFileSync, spawnSync } from 'node:child_process';
import { existsSync, lstatSync, mkdirSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';

const ROOT = fileURLToPath(new URL('..', import.meta.url));

/** The full hash of the commit that a git ref names. */
export function findCommit(ref) {
  const args = ['rev-parse', '--verify', '--quiet', '--end-of-options', `${ref}^{commit}`];
  const { status, stdout } = spawnSync('git', args, { cwd: ROOT, encoding: 'utf8' });
  if (status !== 0) throw new Error(`There is no commit "${ref}". Give --against a branch, a tag or a hash.`);
  return stdout.trim();
}

/** What is kept here gets run, so it must not be a folder that another user made. */
function cacheFolder() {
  const folder = join(tmpdir(), `bs-bench-${process.getuid()}`);
  mkdirSync(folder, { recursive: true, mode: 0o700 });
  if (lstatSync(folder).uid !== process.getuid())
    throw new Error(`${folder} belongs to another user. Set TMPDIR to a folder of your own.`);
  return folder;
}

/** Builds a commit, unless an earlier run has, and returns the command that runs its daemon. */
export function buildCommit(commit) {
  const folder = join(cacheFolder(), commit);
  // This is written last, so an interrupted build counts as missing.
  const built = join(folder, '.built');
  if (!existsSync(built)) {
    console.log(`Building ${commit.slice(0, 7)} in ${folder}…`);
    rmSync(folder, { recursive: true, force: true });
    mkdirSync(folder);
    const run = (cwd, command, ...args) => execFileSync(command, args, { cwd, stdio: ['ignore', 'ignore', 'inherit'] });
    run(ROOT, 'git', 'archive', '--output', join(folder, 'source.tar'), commit);
    run(folder, 'tar', '-xf', 'source.tar');
    run(folder, 'npm', 'ci', '--include=dev', '--no-audit', '--no-fund', '--loglevel=error');
    run(folder, 'npm', 'run', 'build');
    writeFileSync(built, '');
  }
  return [process.execPath, join(folder, 'packages/daemon/bin/browser-stream.js')];
}
