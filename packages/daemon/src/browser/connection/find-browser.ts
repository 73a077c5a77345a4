import { mkdir, readFile, realpath, stat } from 'node:fs/promises';
import { homedir } from 'node:os';
import { basename, join } from 'node:path';
import { chromium } from 'playwright-core';
import which from 'which';

const COMMANDS = ['chromium', 'google-chrome-stable', 'google-chrome', 'chromium-browser', 'chrome'];

function installPlaces(): string[] {
  const macApps = ['Google Chrome', 'Chromium'].map((name) => `Applications/${name}.app/Contents/MacOS/${name}`);
  const windowsRoots = [process.env.PROGRAMFILES, process.env['PROGRAMFILES(X86)'], process.env.LOCALAPPDATA];
  return [
    '/opt/google/chrome/chrome',
    '/usr/bin/chromium',
    '/snap/bin/chromium',
    ...macApps.flatMap((app) => [join('/', app), join(homedir(), app)]),
    ...windowsRoots.flatMap((root) => (root ? [join(root, 'Google/Chrome/Application/chrome.exe')] : [])),
    chromium.executablePath(),
    // Edge is Chromium too, and all that a new Windows has.
    'microsoft-edge',
    'microsoft-edge-stable',
    '/Applications/Microsoft Edge.app/Contents/MacOS/Microsoft Edge',
    ...windowsRoots.flatMap((root) => (root ? [join(root, 'Microsoft/Edge/Application/msedge.exe')] : [])),
  ];
}

/** The browser to launch: the one named, else the first on PATH, in a usual place, or installed by Playwright. */
export function findBrowser(named = process.env.AGENT_BROWSER_EXECUTABLE_PATH?.trim()): string {
  for (const candidate of named ? [named] : [...COMMANDS, ...installPlaces()]) {
    const path = which.sync(candidate, { nothrow: true });
    if (path) return path;
  }
  throw new Error(
    named
      ? `No browser at ${named}. Point --executable-path or AGENT_BROWSER_EXECUTABLE_PATH at Chrome or Chromium.`
      : 'No Chrome or Chromium found. Run "npx playwright-core install chromium", or pass --executable-path.',
  );
}

const LONGEST_WRAPPER_BYTES = 16 * 1024;

/** A snap has a /tmp of its own, so the files that we share with one go in its folder at home. Undefined for any other. */
export async function folderReachableBy(browser: string): Promise<string | undefined> {
  // Ubuntu's chromium-browser is a script that runs the snap.
  const wrapper = (await stat(browser)).size < LONGEST_WRAPPER_BYTES ? await readFile(browser, 'latin1') : '';
  const isSnap = basename(await realpath(browser)) === 'snap';
  const name = isSnap ? basename(browser) : /\/snap\/bin\/([\w-]+)/.exec(`${browser} ${wrapper}`)?.[1];
  if (!name) return undefined;
  const folder = join(homedir(), 'snap', name, 'common');
  await mkdir(folder, { recursive: true });
  return folder;
}
