import { chromium } from 'playwright-core';

const HANDOFF_MS = 300_000;
const WEEK_MS = 7 * 24 * 60 * 60 * 1000;
const UNFINISHED = {
  declined: 'The request to sign in was declined.',
  timeout: 'Nobody signed in within five minutes.',
};

async function placeOrder(page, step) {
  step('Fill in the order');
  await page.getByLabel('Paper').selectOption({ label: 'Cotton rag' });
  await page.getByLabel('Delivery date').fill(new Date(Date.now() + WEEK_MS).toISOString().slice(0, 10));
  const artwork = { name: 'poster.txt', mimeType: 'text/plain', buffer: Buffer.from('Hello from the agent') };
  await page.getByLabel('Artwork').setInputFiles(artwork);

  step('Place the order and confirm it');
  // A viewer sees the dialog too, and may answer it first.
  page.once('dialog', (dialog) => dialog.accept().catch(() => {}));
  await page.getByRole('button', { name: 'Place order' }).click();
  await page.getByRole('link', { name: 'Download receipt' }).waitFor();
}

/** A scripted agent that needs a person to sign in for it. It calls `step(text)` as it starts each thing. */
export async function runAgent({ daemon, siteUrl, step }) {
  step('Open the sign-in page');
  // Without `noDefaults`, connecting would change the browser's download and media settings. `slowMo` is for watchers.
  const browser = await chromium.connectOverCDP(daemon.cdpUrl(), { noDefaults: true, slowMo: 500 });
  try {
    const [context] = browser.contexts();
    // With no listener, Playwright dismisses every dialog before the person can answer it.
    context.on('dialog', () => {});
    const page = context.pages()[0] ?? (await context.newPage());
    await page.bringToFront();
    await page.goto(new URL('sign-in.html', siteUrl).href);

    step('Wait for you to sign in');
    const outcome = await daemon.handoff('Sign in, then press Done', { timeout: HANDOFF_MS });
    if (outcome !== 'done') throw new Error(UNFINISHED[outcome]);
    if (!(await page.evaluate(() => sessionStorage.getItem('stage') === 'signed-in')))
      throw new Error('Done was pressed before the sign-in was finished.');

    await page.goto(new URL('order.html', siteUrl).href);
    await placeOrder(page, step);
  } finally {
    // For a browser that was connected to, this only disconnects.
    await browser.close();
  }
}
