import { mkdtemp, rm, writeFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { describe, expect, onTestFinished, test } from 'vitest';
import {
  browser,
  colourOn,
  expectToFollow,
  frameOn,
  newPage,
  openElement,
  remote,
  replaceServer,
  server,
  site,
  stateOf,
  statusOf,
  useServer,
  useViewerBrowser,
} from '../support/rigs/connection.ts';
import { describeConnection } from './connection.suite.ts';

const SCRIPT = new URL('../../packages/element/dist/browser-stream.js', import.meta.url);

useViewerBrowser();

describe('the element and our daemon', () => {
  useServer('browser-stream');
  describeConnection('browser-stream');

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
    await replaceServer(`${site.url}/blue`);
    await expect.poll(() => colourOn(page)).toBe('blue');
    expect((await frameOn(page)).seq).toBeLessThan(seq);
  });
});
