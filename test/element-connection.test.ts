import { mkdtemp, rm, writeFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { afterAll, beforeAll, describe, expect, onTestFinished, test } from 'vitest';
import { COLOURED_PAGES, colourOf, connectAgent, paint, shownTo, watch, keepOnly } from './fixtures.ts';
import { snapshotOf } from './support/pictures.ts';
import { startServer } from './support/servers.ts';
import { startSite } from './support/site.ts';
import { startViewerBrowser } from './support/viewer.ts';

const FOREIGN_HOST = 'dashboard.test';
const SCRIPT = new URL('../packages/element/dist/browser-stream.js', import.meta.url);

let site, browser;
beforeAll(async () => {
  [site, browser] = await Promise.all([
    startSite(COLOURED_PAGES),
    startViewerBrowser({ args: [`--host-resolver-rules=MAP ${FOREIGN_HOST} 127.0.0.1`, '--no-proxy-server'] }),
  ]);
});
afterAll(() => Promise.all([site?.close(), browser?.close()]));

// The server of the running block, and its page as an agent sees it.
let server, remote;

function useServer(kind) {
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

async function openElement(src, options) {
  const { page, close } = await browser.open(src, options);
  onTestFinished(close);
  return page;
}

async function newPage() {
  const page = await browser.browser.newPage();
  onTestFinished(() => page.close());
  return page;
}

async function colourOn(page) {
  const frame = await snapshotOf(page.locator('canvas'));
  return frame.data && colourOf(frame);
}

/** Paints the remote page, and waits for the element to show it. */
async function expectToFollow(page, colour) {
  await paint(remote, colour);
  await expect.poll(() => colourOn(page)).toBe(colour);
}

const stateOf = (page) => page.getAttribute('browser-stream', 'state');
const statusOf = (page) => page.locator('[part=status]').textContent();
const frameOn = (page) => page.evaluate('stream.client.frame');

describe.each(['browser-stream', 'agent-browser@0.41.2'])('the element on %s', (kind) => {
  useServer(kind);

  test('shows the page, and follows it', async () => {
    const page = await openElement(server.url);
    await expect.poll(() => colourOn(page)).toBe('red');
    expect(await stateOf(page)).toBe('live');
    await expectToFollow(page, 'blue');
  });

  test('takes no frames while hidden, and catches up when shown', async () => {
    const page = await openElement(server.url);
    const witness = await watch(server.url);
    await expectToFollow(page, 'red');
    await page.evaluate(async () => {
      window.stream.hidden = true;
      await new Promise((resolve) => new IntersectionObserver(resolve).observe(window.stream));
      await window.stream.updateComplete;
    });
    const cdp = await page.context().newCDPSession(page);
    await cdp.send('Network.enable');
    let pictures = 0;
    cdp.on('Network.webSocketFrameReceived', ({ response: { opcode, payloadData } }) => {
      if (opcode === 2 || payloadData.includes('"type":"frame"')) pictures++;
    });
    for (const colour of ['lime', 'blue', 'white', 'yellow']) {
      await paint(remote, colour);
      await expect.poll(() => shownTo(witness)).toBe(colour);
    }
    // A base server learns of the pause only from the ack that does not come.
    expect(pictures).toBeLessThanOrEqual(1);
    await page.evaluate('stream.hidden = false');
    await expect.poll(() => colourOn(page)).toBe('yellow');
    expect(pictures).toBeGreaterThan(0);
  });

  test('keeps its picture through stream disable, and returns on enable', async () => {
    const page = await openElement(server.url);
    await expectToFollow(page, 'blue');
    await server.cli('stream', 'disable');
    await expect.poll(() => stateOf(page)).toBe('reconnecting');
    expect(await colourOn(page)).toBe('blue');
    await server.cli('stream', 'enable', '--port', server.port);
    await expectToFollow(page, 'lime');
    expect(await stateOf(page)).toBe('live');
  });

  test("names the host page's origin when that is refused", async () => {
    const page = await openElement(server.url, { host: FOREIGN_HOST, wait: false });
    const hint = kind === 'browser-stream' ? 'origin is not allowed' : `origin (${new URL(page.url()).origin})`;
    await expect.poll(() => statusOf(page)).toContain(hint);
  });
});

describe('the element and our daemon', () => {
  useServer('browser-stream');

  test('a PNG screencast may start mid-stream', async () => {
    // With no extensions, so that pictures come as base frames.
    const page = await openElement(`${server.url}?ext=`);
    expect(await frameOn(page)).toMatchObject({ encoding: 'jpeg' });
    onTestFinished(() => server.cli('screencast', 'stop'));
    await server.cli('screencast', 'start', '--format', 'png');
    await expectToFollow(page, 'lime');
    expect(await frameOn(page)).toMatchObject({ encoding: 'png' });
  });

  test('a file:// page is refused for its origin, and admitted with the token', async () => {
    const folder = await mkdtemp(join(tmpdir(), 'host-page-'));
    onTestFinished(() => rm(folder, { recursive: true }));
    const file = join(folder, 'index.html');
    await writeFile(
      file,
      `<script src="${SCRIPT}"></script><browser-stream id="stream" src="${server.url}"></browser-stream>`,
    );
    const page = await newPage();
    await page.goto(pathToFileURL(file).href);
    await expect.poll(() => statusOf(page)).toContain("page's origin");
    expect(await stateOf(page)).not.toBe('live');

    const { data } = await server.cli('open', `${site.url}/blue`);
    await page.evaluate((src) => void (window.stream.src = src), data.src);
    await expect.poll(() => colourOn(page)).toBe('blue');
  });

  test('the script loads as a module', async () => {
    browser.routes['/module'] = `<script type="module" src="/browser-stream.js"></script>
      <browser-stream src="${server.url}"></browser-stream>`;
    const page = await newPage();
    await page.goto(`${browser.url}/module`);
    await expectToFollow(page, 'yellow');
  });

  test('the viewer page shows and drives the browser within its own policy', async () => {
    const page = await newPage();
    await page.addInitScript(() => {
      window.violations = [];
      addEventListener('securitypolicyviolation', (event) => window.violations.push(event.violatedDirective));
    });
    const response = await page.goto(`http://127.0.0.1:${server.port}/`);
    expect(response.headers()['content-security-policy']).toContain("default-src 'none'");
    await expectToFollow(page, 'lime');
    await page.click('canvas');
    await page.keyboard.press('q');
    await expect.poll(() => remote.evaluate(() => window.events.some(({ key }) => key === 'q'))).toBe(true);
    expect(await page.evaluate('violations')).toEqual([]);
  });

  test('the viewer page refuses to be framed', async () => {
    browser.routes['/framing'] = `<iframe src="http://127.0.0.1:${server.port}/"></iframe>`;
    const page = await newPage();
    const [request] = await Promise.all([page.waitForEvent('requestfailed'), page.goto(`${browser.url}/framing`)]);
    expect(request.failure().errorText).toContain('BLOCKED_BY_RESPONSE');
  });

  test('removal closes the connection, and capture stops', async () => {
    const status = async () => (await server.cli('stream', 'status')).data;
    const page = await openElement(server.url);
    await expect.poll(status).toMatchObject({ clients: 1, screencasting: true });
    await page.evaluate('stream.remove()');
    await expect.poll(status).toMatchObject({ clients: 0, screencasting: false });
  });

  // Last, since it closes the shared server.
  test("a restarted daemon's lower seq is accepted", async () => {
    const page = await openElement(server.url);
    for (const colour of ['red', 'lime', 'white', 'red', 'lime', 'white']) await expectToFollow(page, colour);
    const { seq } = await frameOn(page);
    await server.close();
    await expect.poll(() => stateOf(page)).toBe('reconnecting');
    const env = { AGENT_BROWSER_STREAM_PORT: String(server.port) };
    server = await startServer('browser-stream', { url: `${site.url}/blue`, env });
    await expect.poll(() => colourOn(page)).toBe('blue');
    expect((await frameOn(page)).seq).toBeLessThan(seq);
  });
});
