import { findBrowser, streamPage } from '@browser-stream/daemon';
import { chromium } from 'playwright-core';
import { runExample } from '../run.js';

const SESSIONS = 12;
const PAGES = ['index.html', 'sign-in.html', 'text.html'];

await runExample(async ({ siteUrl, closeLater, servePage }) => {
  // Playwright would otherwise end the process at Ctrl+C, before the streams have closed.
  const browser = closeLater(await chromium.launch({ executablePath: findBrowser(), handleSIGINT: false }));
  const query = [];
  for (let index = 0; index < SESSIONS; index++) {
    // Each page gets a context of its own, so the sessions share no cookies.
    const page = await browser.newPage();
    await page.goto(siteUrl + PAGES[index % PAGES.length]);
    const stream = closeLater(await streamPage(page));
    query.push(['src', stream.url]);
  }
  return servePage(import.meta.url, query);
});
