import { readFile, readlink, rm, rmdir } from 'node:fs/promises';
import { dirname, join, resolve } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { chromium } from 'playwright-core';
import { describeError, unlessMissing } from '../../errors.js';
import type { Log } from '../../log/log.js';
import { EXTENSION_ARGS, loadExtension } from '../capture/extension.js';
import { Cdp } from '../cdp.js';
import { environmentWithoutApps } from '../questions/no-apps.js';
import { wrapEveryPage } from '../questions/requests.js';
import { identifyBrowser, type Connection, type Connector } from './connection.js';
import { findBrowser } from './find-browser.js';
import { temporaryProfile } from './profile.js';
import { chooseScreen, withoutDisplay, type Screen, type ScreenSettings } from './screen.js';

export interface LaunchSettings extends ScreenSettings {
  executablePath?: string;
  profile?: string;
  cdpPort?: boolean;
}

// Playwright passes this by default, which lets any frame open a tab at any time.
const ALLOW_POPUPS = '--disable-popup-blocking';

async function readCdpUrl(portFile: string): Promise<string | undefined> {
  // Chromium writes the file from another thread, now and then after it has answered on the pipe.
  for (let attempt = 0; attempt < 100; attempt++, await sleep(50)) {
    const [port, path] = (await readFile(portFile, 'utf8').catch(unlessMissing))?.split('\n') ?? [];
    if (path) return `ws://127.0.0.1:${port}${path}`;
  }
  return undefined;
}

/** Chromium keeps its single-instance socket in a temporary folder outside the profile, and a killed one leaves it. */
async function removeSingleton(socket: string): Promise<void> {
  const folder = dirname(socket);
  for (const name of ['SingletonSocket', 'SingletonCookie']) await rm(join(folder, name), { force: true });
  await rmdir(folder).catch(unlessMissing);
}

function explain(error: unknown, executablePath: string): Error {
  const output = String(error);
  let fix = 'Check that it is Chrome or Chromium, or pass another with --executable-path.';
  if (/sandboxing failed|No usable sandbox/i.test(output)) {
    fix = 'Its sandbox is unavailable here. Enable user namespaces, or set AGENT_BROWSER_ARGS=--no-sandbox.';
  } else if (/ProcessSingleton|already in use/i.test(output)) {
    fix = 'Another browser has this profile open. Close it, or pass a different --profile.';
  }
  return new Error(`Could not start ${executablePath} (${describeError(error)}). ${fix}`, { cause: error });
}

/**
 * On Linux, Chromium cuts a file's name at its first character outside ASCII unless its locale is an installed UTF-8
 * one. `LANGUAGE` keeps the language that the replaced locale would have chosen.
 */
function withUtf8(env: NodeJS.ProcessEnv): NodeJS.ProcessEnv {
  if (process.platform !== 'linux') return env;
  return { ...env, LC_ALL: 'C.UTF-8', LANGUAGE: env.LANGUAGE || env.LC_ALL || env.LC_MESSAGES || env.LANG };
}

async function launch(settings: LaunchSettings, executablePath: string, screen: Screen, log: Log): Promise<Connection> {
  const { scratch, viewport, args, scale, cdpPort = true } = settings;
  const { display, whyNoDisplay, headless } = screen;
  const blocksPopups = !args.includes(ALLOW_POPUPS);
  const profile = settings.profile ? resolve(settings.profile) : await temporaryProfile(scratch);
  const portFile = join(profile, 'DevToolsActivePort');
  await rm(portFile, { force: true });
  const withoutApps = await environmentWithoutApps(scratch, log);
  const context = await chromium
    .launchPersistentContext(profile, {
      executablePath,
      headless,
      env: { ...withUtf8(withoutApps ?? process.env), ...display?.environment, BROWSER_STREAM_SECRET: undefined },
      viewport: null,
      colorScheme: null,
      artifactsDir: join(scratch, 'artifacts'),
      // Chromium refuses to start its sandbox as root.
      chromiumSandbox: process.getuid?.() !== 0 && !args.includes('--no-sandbox'),
      ignoreDefaultArgs: [
        '--hide-scrollbars',
        '--disable-extensions',
        '--mute-audio',
        ...(blocksPopups ? [ALLOW_POPUPS] : []),
      ],
      handleSIGINT: false,
      handleSIGTERM: false,
      handleSIGHUP: false,
      timeout: 60_000,
      args: [
        `--window-size=${viewport.width},${viewport.height}`,
        // An emulated scale factor is still cast at 1x.
        `--force-device-scale-factor=${scale}`,
        // Muting would silence a capture too. This plays sound into nothing, and never opens a speaker.
        '--disable-audio-output',
        ...EXTENSION_ARGS,
        ...screen.args,
        ...(cdpPort ? ['--remote-debugging-port=0'] : []),
        ...args,
      ],
    })
    .catch((error: unknown) => {
      throw explain(error, executablePath);
    });
  const lost = new Promise((resolve) => context.once('close', resolve));
  const singleton = await readlink(join(profile, 'SingletonSocket')).catch(unlessMissing);
  const close = async (): Promise<void> => {
    await context.close().catch(log.unlessGone('closing the browser'));
    await display?.close();
    if (singleton) await removeSingleton(singleton).catch(log.unexpected("removing the browser's socket"));
  };
  try {
    await wrapEveryPage(context);
    const cdp = new Cdp(await context.browser()!.newBrowserCDPSession(), log);
    const cdpUrl = cdpPort ? await readCdpUrl(portFile) : undefined;
    let extension: Promise<string> | undefined;
    const capture = { display, whyNoDisplay, loadExtension: () => (extension ??= loadExtension(cdp, scratch)) };
    const traits = { blocksPopups, dropsAppLinks: Boolean(withoutApps), ...(await identifyBrowser(cdp)) };
    return { kind: 'launched', context, lost, cdp, cdpUrl, ...capture, ...traits, close };
  } catch (error) {
    await close();
    throw explain(error, executablePath);
  }
}

export function launcher(settings: LaunchSettings): Connector {
  return async (log) => {
    const executablePath = findBrowser(settings.executablePath);
    const screen = await chooseScreen(settings, executablePath, log);
    return launch(settings, executablePath, screen, log).catch(async (error: unknown) => {
      await screen.display?.close();
      if (!screen.display || settings.capture === 'display') throw error;
      // A browser may be unable to reach the display, as one in a snap is.
      const why = `the browser did not start on a virtual display (${describeError((error as Error).cause ?? error)})`;
      return launch(settings, executablePath, withoutDisplay(settings, why), log);
    });
  };
}
