// Readies a fresh clone: dependencies, the build and a browser. It runs before anything is installed, so it may import
// only Node's own modules at the top.
import { spawn, spawnSync } from 'node:child_process';
import { statSync } from 'node:fs';
import { fileURLToPath } from 'node:url';
import { parseArgs } from 'node:util';

process.chdir(fileURLToPath(new URL('..', import.meta.url)));

function fail(message) {
  console.error(message);
  process.exit(1);
}

/** Resolves with whether the command succeeded. */
function run(command, ...args) {
  const env = { ...process.env, DEBIAN_FRONTEND: 'noninteractive' };
  // On Windows npm is a batch file, which only a shell can start.
  const child = spawn(command, args, { stdio: 'inherit', env, shell: process.platform === 'win32' });
  return new Promise((resolve) => child.on('error', () => resolve(false)).on('exit', (code) => resolve(code === 0)));
}

const outputOf = (command, ...args) => spawnSync(command, args, { encoding: 'utf8' }).stdout ?? '';
const modifiedAt = (path) => statSync(path, { throwIfNoEntry: false })?.mtimeMs ?? 0;

async function installDependencies() {
  // npm writes this file last, so an interrupted install counts as missing.
  if (modifiedAt('node_modules/.package-lock.json') >= modifiedAt('package-lock.json')) return;
  console.log('Installing dependencies…');
  if (!(await run('npm', 'ci', '--include=dev', '--no-audit', '--no-fund')))
    fail('"npm ci" failed. See its output above.');
}

let aptUpdated = false;

/** Installs those of the Debian packages that this system offers, if it is allowed to. */
async function aptInstall(packages) {
  if (process.getuid?.() !== 0 || !outputOf('apt-get', '--version')) return;
  console.log(`Installing ${packages.join(', ')} with apt…`);
  aptUpdated ||= await run('apt-get', 'update', '-qq');
  // Only real packages: on Ubuntu "chromium" is an alias of a stub that needs snap.
  const offered = packages.filter((name) => outputOf('apt-cache', 'show', name).includes(`Package: ${name}\n`));
  if (offered.length) await run('apt-get', 'install', '-y', '-qq', '--no-install-recommends', ...offered);
}

async function ensureBrowser() {
  const { findBrowser } = await import('@browser-stream/daemon');
  const problem = () => {
    try {
      findBrowser();
    } catch (error) {
      return error.message;
    }
  };
  if (!problem()) return;
  // A browser named in the environment is the only one that is looked for, so installing another would not help.
  if (process.env.AGENT_BROWSER_EXECUTABLE_PATH?.trim()) fail(problem());
  await aptInstall(['chromium']);
  // By its path, since the older Playwright that the tests use has a command of the same name.
  const playwright = 'node_modules/playwright-core/cli.js';
  if (problem()) await run('node', playwright, 'install', '--no-shell', 'chromium');
  if (problem()) fail(`Could not install a browser. Run: node ${playwright} install --with-deps chromium`);
}

async function ensureOptional(packages) {
  const missing = () =>
    packages.filter((name) => outputOf('dpkg-query', '-W', '-f=${db:Status-Status}', name) !== 'installed');
  if (missing().length) await aptInstall(missing());
  if (missing().length) console.log(`Carrying on without these Debian packages: ${missing().join(', ')}.`);
}

function readPackages() {
  try {
    const { apt = '' } = parseArgs({ options: { apt: { type: 'string' } } }).values;
    return apt.split(/[\s,]+/).filter(Boolean);
  } catch (error) {
    fail(`${error.message}. Usage: node scripts/setup.js [--apt package,package]`);
  }
}

// apt works while npm does.
const optional = ensureOptional(readPackages());
await installDependencies();
// The search for a browser is the daemon's own, so the build comes first.
if (!(await run('npm', 'run', '--silent', 'build'))) fail('"npm run build" failed. See its output above.');
await optional;
await ensureBrowser();
