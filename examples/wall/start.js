import { findBrowser, streamPage } from '@browser-stream/daemon';
import { chromium } from 'playwright-core';
import { runExample } from '../run.js';

const SESSIONS = 12;
const PAGES = ['index.html', 'sign-in.html', 'text.html'];

await runExample(async ({ siteUrl, closeLater, servePage }) => {
  // Playwright would otherwise end the process at Ctrl+C, before the streams have closed.
  const browser = closeLater(await chromium.launch({ executablePath: findBrowser(), handleSIGINT: false }));
  // Twelve tabs stand in for twelve browsers. Real sessions each get a context, so that they share no cookies.
  const context = await browser.newContext();
  const query = [];
  for (let index = 0; index < SESSIONS; index++) {
    const page = await context.newPage();
    await page.goto(siteUrl + PAGES[index % PAGES.length]);
    const stream = closeLater(await streamPage(page));
    query.push(['src', stream.url]);
  }
  return servePage(import.meta.url, query);
});
