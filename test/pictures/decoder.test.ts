import { findBrowser } from '@browser-stream/daemon';
import { chromium } from 'playwright-core';
import { expect, test } from 'vitest';
import { decodeScreencastPng } from '../../packages/daemon/src/encode/decode.ts';
import { forThisTest } from '../support/fixtures.ts';

test("the fast decoder takes this browser's own screencast", async () => {
  const browser = await forThisTest(chromium.launch({ executablePath: findBrowser() }));
  const page = await browser.newPage();
  await page.setContent('<h1>Text</h1>');
  const cdp = await page.context().newCDPSession(page);
  const frame = new Promise((resolve) => cdp.once('Page.screencastFrame', resolve));
  await cdp.send('Page.startScreencast', { format: 'png' });
  const bytes = Buffer.from((await frame).data, 'base64');
  const size = { width: bytes.readUInt32BE(16), height: bytes.readUInt32BE(20) };
  expect(await decodeScreencastPng({ format: 'png', bytes, ...size })).toMatchObject(size);
});
