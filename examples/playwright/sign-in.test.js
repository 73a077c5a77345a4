import assert from 'node:assert/strict';
import { rm } from 'node:fs/promises';
import { test } from 'node:test';
import { findBrowser, streamPage } from '@browser-stream/daemon';
import { chromium } from 'playwright-core';
import { startDemoSite } from '../../demo/site/server.js';

/** Records `work`, and attaches the replay to the test if it fails. In Playwright Test, use `testInfo.attach`. */
async function withReplay(t, stream, work) {
  const path = await stream.startRecording('test-results/sign-in.bsr', { overwrite: true });
  try {
    await work().finally(() => stream.stopRecording());
  } catch (error) {
    t.diagnostic(`See what happened with: browser-stream replay ${path}`);
    throw error;
  }
  await rm(path);
}

test('signs in, with a person to enter the one-time code', async (t) => {
  const site = await startDemoSite();
  t.after(() => site.close());
  const browser = await chromium.launch({ executablePath: findBrowser() });
  t.after(() => browser.close());
  const page = await browser.newPage();

  // The stream follows the page's popups, and ends when the page closes.
  const stream = await streamPage(page);
  console.log(`Open ${stream.viewerUrl}`);

  await withReplay(t, stream, () => signIn(page, stream, site.url));
});

async function signIn(page, stream, siteUrl) {
  await page.goto(`${siteUrl}sign-in.html`);
  await page.getByLabel('Username').fill('demo');
  await page.getByLabel('Password').fill('open-sesame');
  const opened = page.waitForEvent('popup');
  await page.getByRole('button', { name: 'Sign in' }).click();
  const popup = await opened;
  // A click that closes its own page can reject although it worked.
  await Promise.any([popup.waitForEvent('close'), popup.getByRole('button', { name: 'Approve' }).click()]);
  await page.waitForURL('**/code.html');

  const outcome = await stream.handoff('Enter the code, press Verify, then press Done');
  assert.equal(outcome, 'done');
  await page.getByRole('heading', { name: 'Order a print' }).waitFor();
}
