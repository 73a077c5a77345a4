import { homedir } from 'node:os';
import { join } from 'node:path';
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
