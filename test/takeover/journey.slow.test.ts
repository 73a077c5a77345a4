import { createHash, randomBytes } from 'node:crypto';
import { readFile } from 'node:fs/promises';
import { startDaemon } from '@browser-stream/daemon';
import { expect, onTestFinished, test } from 'vitest';
import { startDemoSite } from '../../demo/site/server.js';
import { connectAgent } from '../support/fixtures.ts';
import { showsButton } from '../support/pictures.ts';
import { startViewerBrowser } from '../support/viewer.ts';

test('a person signs in, orders a print and saves the receipt, all through the element', async () => {
  const site = await startDemoSite();
  onTestFinished(site.close);
  const daemon = await startDaemon({ url: new URL('sign-in.html', site.url).href });
  onTestFinished(daemon.close);
  const viewers = await startViewerBrowser();
  onTestFinished(viewers.close);
  // The agent only finds where things are. With no listener of its own, Playwright would dismiss the dialog.
  const { page: remote, context, close } = await connectAgent(daemon.cdpUrl());
  onTestFinished(close);
  context.on('dialog', () => {});
  const { page, canvas, click } = await viewers.open(daemon.url, { after: '<input id="message" value="482916">' });
  // Playwright starts to intercept pickers a moment after its first listener, which a click could beat.
  page.on('filechooser', () => {});
  const button = (name, within = remote) => within.getByRole('button', { name, exact: true });

  /** Waits, as a person would, until the page is loaded and there is a picture of it. */
  async function see(target, name) {
    await target.waitForURL(`**/${name}`);
    await page.waitForFunction((end) => window.stream.client.url.endsWith(end), name);
    await target.evaluate('new Promise((done) => requestAnimationFrame(() => requestAnimationFrame(done)))');
    await expect
      .poll(
        async () =>
          (await target.evaluate('innerWidth')) - (await page.evaluate('stream.client.frame.metadata')).deviceWidth,
      )
      .toBe(0);
  }

  await see(remote, 'sign-in.html');
  await click(remote.getByLabel('Username'));
  await page.keyboard.type('demo');
  await page.keyboard.press('Tab');
  await page.keyboard.type('open-sesame');
  const [popup] = await Promise.all([remote.waitForEvent('popup'), page.keyboard.press('Enter')]);
  await see(popup, 'approve.html');
  await expect.poll(() => showsButton(canvas, button('Approve', popup))).toBe(true);
  await click(button('Approve', popup));

  await see(remote, 'code.html');
  await expect.poll(() => showsButton(canvas, button('Verify'))).toBe(true);
  await page.locator('#message').selectText();
  await page.keyboard.press('ControlOrMeta+c');
  await click(remote.getByLabel('Digit 1'));
  await page.keyboard.press('ControlOrMeta+v');
  await expect.poll(() => remote.getByLabel('Digit 6').inputValue()).toBe('6');
  await click(button('Verify'));

  await see(remote, 'order.html');
  await click(remote.getByLabel('Paper'));
  await page.getByRole('option', { name: 'Cotton rag' }).click();
  await page.getByRole('listbox').waitFor({ state: 'detached' });

  const date = await remote.getByLabel('Delivery date').boundingBox();
  await click({ x: date.x + date.width - 22, y: date.y + date.height / 2 });
  // Playwright cannot reach into the viewer's own calendar, which may be open over the field.
  const picker = page.locator('[part~=picker] input');
  await picker.evaluate((field) => ((field.value = '2031-04-05'), field.form.requestSubmit()));
  await page.locator('[part~=picker]').waitFor({ state: 'detached' });

  const buffer = randomBytes(300_000);
  const [chooser] = await Promise.all([page.waitForEvent('filechooser'), click(remote.getByLabel('Artwork'))]);
  await chooser.setFiles({ name: 'heron.png', mimeType: 'image/png', buffer });
  await page.getByRole('dialog').waitFor({ state: 'detached' });

  await click(button('Place order'));
  await page.getByRole('alertdialog').getByText('Print heron.png on Cotton rag?').waitFor();
  await button('OK', page).click();

  await see(remote, 'receipt.html');
  await click(remote.getByText('Download receipt'));
  const [download] = await Promise.all([
    page.waitForEvent('download'),
    page.getByRole('link', { name: 'Save' }).click(),
  ]);
  expect(download.suggestedFilename()).toBe('receipt.txt');
  expect((await readFile(await download.path(), 'utf8')).split('\n')).toEqual([
    'Demo print shop receipt',
    'Paper: Cotton rag',
    'Delivery date: 2031-04-05',
    'Artwork: heron.png (300000 bytes)',
    `SHA-256: ${createHash('sha256').update(buffer).digest('hex')}`,
    '',
  ]);
});
