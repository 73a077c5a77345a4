import { afterAll, beforeAll, expect, onTestFinished } from 'vitest';
import { COLOURED_PAGES, colourOf, connectAgent, keepOnly, paint } from '../fixtures.ts';
import { snapshotOf } from '../pictures.ts';
import { startServer } from '../servers.ts';
import { startSite } from '../site.ts';
import { startViewerBrowser } from '../viewer.ts';

export const FOREIGN_HOST = 'dashboard.test';

export let site, browser;

export function useViewerBrowser() {
  beforeAll(async () => {
    [site, browser] = await Promise.all([
      startSite(COLOURED_PAGES),
      startViewerBrowser({ args: [`--host-resolver-rules=MAP ${FOREIGN_HOST} 127.0.0.1`, '--no-proxy-server'] }),
    ]);
  });
  afterAll(() => Promise.all([site?.close(), browser?.close()]));
}

// The server of the running block, and its page as an agent sees it.
export let server, remote;

export function useServer(kind) {
  let agent;
  beforeAll(async () => {
    server = await startServer(kind, { url: `${site.url}/red` });
    agent = await connectAgent(await server.cdpUrl());
    remote = await keepOnly(agent, site.url);
  });
  afterAll(async () => {
    await agent?.close();
    await server?.close();
  });
}

export async function openElement(src, options) {
  const { page, close } = await browser.open(src, options);
  onTestFinished(close);
  return page;
}

export async function newPage() {
  const page = await browser.browser.newPage();
  onTestFinished(() => page.close());
  return page;
}

export async function colourOn(page) {
  const frame = await snapshotOf(page.locator('canvas'));
  return frame.data && colourOf(frame);
}

/** Paints the remote page, and waits for the element to show it. */
export async function expectToFollow(page, colour) {
  await paint(remote, colour);
  await expect.poll(() => colourOn(page)).toBe(colour);
}

export const stateOf = (page) => page.getAttribute('browser-stream', 'state');
export const statusOf = (page) => page.locator('[part=status]').textContent();
export const frameOn = (page) => page.evaluate('stream.client.frame');

/** Starts our daemon on `url` in place of the block's closed server, on the same port. */
export async function replaceServer(url) {
  server = await startServer('browser-stream', { url, env: { AGENT_BROWSER_STREAM_PORT: String(server.port) } });
}
