import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { findBrowser } from '@browser-stream/daemon';
import { chromium } from 'playwright-core';
import { temporaryProfile } from '../../packages/daemon/src/browser/connection/profile.ts';

/** A Chromium for a person to watch in. It takes the daemon's kind of profile, in which a window costs half the CPU. */
export async function launchBrowser(options = {}) {
  const scratch = mkdtempSync(join(tmpdir(), 'bs-viewer-'));
  const profile = await temporaryProfile(scratch);
  const context = await chromium.launchPersistentContext(profile, { executablePath: findBrowser(), ...options });
  const browser = context.browser();
  return Object.assign(browser, {
    close: () => context.close().finally(() => rmSync(scratch, { recursive: true, force: true, maxRetries: 5 })),
  });
}
