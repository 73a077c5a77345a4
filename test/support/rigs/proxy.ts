import { randomBytes } from 'node:crypto';
import { once } from 'node:events';
import { readFile } from 'node:fs/promises';
import { createServer } from 'node:http';
import { StreamClient } from '@browser-stream/client';
import { createToken, startDaemon, streamPage } from '@browser-stream/daemon';
import { afterAll, beforeAll, expect, onTestFinished } from 'vitest';
import { WebSocket, WebSocketServer } from 'ws';
import { COLOURED_PAGES, colouredPage, connectAgent, drawn, forThisTest, sha256 } from '../fixtures.ts';
import { startSite } from '../site.ts';
import { startViewerBrowser } from '../viewer.ts';

export const SECRET = 'a secret for these tests';
export const STATUS = { type: 'status', connected: true, screencasting: true, viewportWidth: 1, viewportHeight: 1 };
// Over the 1 MB that nginx takes by default.
const FILE = randomBytes(3 * 2 ** 20);
const FILES_PAGE = colouredPage('red', '<input type="file"><a href="/file" download="report.bin">Download</a>');

export const tokenFor = (role, session) => createToken({ secret: SECRET, role, session });

export let site, viewers, daemon, remote;

export function useSiteAndViewers() {
  beforeAll(async () => {
    site = await startSite({ ...COLOURED_PAGES, '/files': FILES_PAGE, '/file': (_, response) => response.end(FILE) });
    viewers = await startViewerBrowser();
  });
  afterAll(() => Promise.all([viewers?.close(), site?.close()]));
}

export function useDaemon() {
  let agent;
  beforeAll(async () => {
    daemon = await startDaemon({ url: `${site.url}/red`, secret: SECRET });
    agent = await connectAgent(daemon.cdpUrl());
    remote = agent.page;
  });
  afterAll(async () => {
    await agent?.close();
    await daemon?.close();
  });
}

/** Streams a page of its own, so that a test can choose the options without starting a browser. */
export async function streamColour(colour, options) {
  const page = await forThisTest(viewers.browser.newPage());
  await page.goto(`${site.url}/${colour}`);
  return { page, ...(await forThisTest(streamPage(page, options))) };
}

export function startClient(url, options) {
  const client = new StreamClient(url, { WebSocket, ...options });
  onTestFinished(() => client.close());
  return client;
}

/** A stream server that a test plays by hand. While `down` is set, it cuts every new connection. */
export async function startMock() {
  const server = createServer((_, response) => response.writeHead(404).end());
  const sockets = new WebSocketServer({ server });
  const mock = { peers: [], down: false, attempts: 0 };
  server.on('connection', (socket) => (mock.attempts++, mock.down && socket.destroy()));
  sockets.on('connection', (socket, request) => {
    const peer = { socket, request, received: [], send: (message) => socket.send(JSON.stringify(message)) };
    socket.on('message', (data) => peer.received.push(JSON.parse(data)));
    mock.peers.push(peer);
    peer.send(STATUS);
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => (sockets.clients.forEach((socket) => socket.terminate()), void server.close()));
  return Object.assign(mock, { url: `ws://127.0.0.1:${server.address().port}/` });
}

/** A person uploads a file to the remote page and saves one from it, through the element on `page`. */
export async function exchangeFiles(page, remote) {
  const canvas = page.locator('browser-stream canvas');
  async function click(target) {
    const [{ x, y, height }, box] = [await target.boundingBox(), await canvas.boundingBox()];
    const scale = box.width / (await remote.evaluate('innerWidth'));
    await canvas.click({ position: { x: (x + 10) * scale, y: (y + height / 2) * scale } });
  }
  // Playwright starts to intercept pickers a moment after its first listener, which a click could beat.
  page.on('filechooser', () => {});
  await remote.goto(`${site.url}/files`);
  await drawn(remote);
  await page.waitForFunction(() => document.querySelector('browser-stream').client?.frame);
  const [chooser] = await Promise.all([page.waitForEvent('filechooser'), click(remote.locator('input'))]);
  await chooser.setFiles({ name: 'sent.bin', mimeType: 'application/octet-stream', buffer: FILE });
  await page.getByRole('dialog').waitFor({ state: 'detached' });
  const uploaded = await remote.locator('input').evaluate(async ({ files: [file] }) => {
    return [...new Uint8Array(await crypto.subtle.digest('SHA-256', await file.arrayBuffer()))];
  });
  expect(Buffer.from(uploaded).toString('hex')).toBe(sha256(FILE));

  await click(remote.getByText('Download'));
  const [download] = await Promise.all([
    page.waitForEvent('download'),
    page.getByRole('link', { name: 'Save' }).last().click(),
  ]);
  expect([download.suggestedFilename(), sha256(await readFile(await download.path()))]).toEqual([
    'report.bin',
    sha256(FILE),
  ]);
}
