import { chromium } from 'playwright-core';
import { expect, it, onTestFinished } from 'vitest';
import { findBrowser } from '../connection/find-browser.js';
import { FRAME_SCRIPT } from '../../../dist/browser/page-script/bundles.js';

it('reports a select that a browser without :open cannot describe', async () => {
  const browser = await chromium.launch({ executablePath: findBrowser() });
  onTestFinished(() => browser.close());
  const page = await browser.newPage();
  await page.setContent('<button>Other</button><select><option>One</select>');
  await page.evaluate(
    'var reports = [], reportToDaemon = (json) => reports.push(JSON.parse(json).type); CSS.supports = () => false',
  );
  await page.evaluate(FRAME_SCRIPT);
  const aboutPickers = () => page.evaluate("reports.filter((type) => type.startsWith('picker'))");
  await page.click('button');
  expect(await aboutPickers()).toEqual([]);
  await page.click('select');
  await expect.poll(aboutPickers).toEqual(['picker-unseen']);
});
