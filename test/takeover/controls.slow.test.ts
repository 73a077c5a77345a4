import { findBrowser, startDaemon, streamPage } from '@browser-stream/daemon';
import { chromium } from 'playwright-core';
import { afterAll, beforeAll, beforeEach, describe, expect, onTestFinished, test } from 'vitest';
import { COLOURED_PAGES, connectAgent, eventsOf, freePort, quietPeriod } from '../support/fixtures.ts';
import { startSite } from '../support/site.ts';
import { startViewerBrowser } from '../support/viewer.ts';

const HOSTILE_TITLE = '<img src=/leak><b>bold</b>';

let site, viewers, daemon, agent;

beforeAll(async () => {
  site = await startSite({ ...COLOURED_PAGES, '/never': () => {}, '/hostile': `<title>${HOSTILE_TITLE}</title>` });
  [viewers, daemon] = await Promise.all([startViewerBrowser(), startDaemon({ url: `${site.url}/red` })]);
  agent = await connectAgent(daemon.cdpUrl());
});
afterAll(async () => {
  await agent?.close();
  await Promise.all([viewers?.close(), daemon?.close(), site?.close()]);
});

async function openViewer(stream, options) {
  const viewer = await viewers.open(stream.url, options);
  onTestFinished(viewer.close);
  return viewer;
}

describe('controls', () => {
  let viewer, address;
  const remote = () => agent.context.pages()[0];
  const button = (name) => viewer.page.getByRole('button', { name, exact: true });
  const titles = () => expect.poll(() => viewer.page.locator('[part=tab] bdi').allTextContents());
  const current = () => expect.poll(() => viewer.page.locator('[aria-current=true] bdi').allTextContents());
  const shown = () => expect.poll(() => address.inputValue());

  async function enter(text) {
    await address.fill(text);
    await address.press('Enter');
  }

  beforeAll(async () => {
    viewer = await viewers.open(daemon.url, { attributes: 'controls' });
    address = viewer.page.getByRole('textbox', { name: 'Address' });
  });
  beforeEach(async () => {
    await remote().goto(`${site.url}/red`);
    await shown().toBe(`${site.url}/red`);
  });
  afterAll(() => viewer?.close());

  test('an address with no scheme opens, and back, forward and reload work', async () => {
    await enter(` ${new URL(site.url).host}/lime `);
    await shown().toBe(`${site.url}/lime`);
    await current().toEqual(['lime']);
    expect(await button('Forward').isDisabled()).toBe(true);
    await viewer.page.keyboard.press('a');
    await expect.poll(() => eventsOf(remote(), 'keydown')).toMatchObject([{ key: 'a' }]);

    await button('Back').click();
    await current().toEqual(['red']);
    await button('Forward').click();
    await current().toEqual(['lime']);
    await remote().evaluate('window.stale = true');
    await Promise.all([remote().waitForEvent('load'), button('Reload').click()]);
    expect(await remote().evaluate('window.stale')).toBeUndefined();
  });

  test('what is being typed outlasts a navigation, and Escape drops it', async () => {
    await address.fill('half an addr');
    await remote().goto(`${site.url}/blue`);
    await current().toEqual(['blue']);
    expect(await address.inputValue()).toBe('half an addr');
    await address.press('Escape');
    await shown().toBe(`${site.url}/blue`);
  });

  test('a slow page shows as loading, and can be stopped', async () => {
    await enter(`${site.url}/never`);
    await viewer.page.locator('[part=toolbar].loading').waitFor();
    await button('Stop').click();
    await button('Reload').waitFor();
    await shown().toBe(`${site.url}/red`);
  });

  test('tabs open, switch and close, and the last one is replaced', async () => {
    await button('New tab').click();
    await shown().toBe('about:blank');
    await expect.poll(() => address.evaluate((input) => input.matches(':focus'))).toBe(true);
    await viewer.page.keyboard.type(`${site.url}/blue\n`);
    await titles().toEqual(['red', 'blue']);
    await button('red').click();
    await current().toEqual(['red']);
    await shown().toBe(`${site.url}/red`);
    await button('Close tab red').click();
    await titles().toEqual(['blue']);
    await current().toEqual(['blue']);
    await button('Close tab blue').click();
    await titles().toEqual(['about:blank']);
    await expect.poll(() => agent.context.pages().map((page) => page.url())).toEqual(['about:blank']);
  });

  test('the current tab is kept in sight when there are too many to show', async () => {
    const narrow = await openViewer(daemon, { attributes: 'controls', style: 'width:240px' });
    const pages = [await agent.context.newPage(), await agent.context.newPage()];
    onTestFinished(() => Promise.all(pages.map((page) => page.close())));
    await pages[1].goto(`${site.url}/blue`);
    await button('blue').click();
    const tab = narrow.page.locator('[aria-current=true]', { hasText: 'blue' });
    const overhang = (item) => item.getBoundingClientRect().right - item.parentNode.getBoundingClientRect().right;
    await expect.poll(() => tab.evaluate(overhang)).toBeLessThan(1);
  });

  test.each([
    ['file:', import.meta.url],
    ['chrome:', 'chrome://version'],
    ['view-source:', 'view-source:about:blank'],
    ['javascript:', ' JavaScript:document.title="ran"'],
    ['data:', 'data:text/html,<title>ran</title>'],
  ])('%s is refused with a notice', async (scheme, url) => {
    await enter(url);
    await viewer.page.locator('[part=notice]').getByText(`cannot open ${scheme} addresses`).waitFor();
    await shown().toBe(url.trim());
    await address.press('Escape');
    await shown().toBe(`${site.url}/red`);
    expect([remote().url(), await remote().title()]).toEqual([`${site.url}/red`, 'red']);
  });

  test('a hostile title stays text', async () => {
    await remote().goto(`${site.url}/hostile`);
    await current().toEqual([HOSTILE_TITLE]);
    expect(await viewer.page.locator('img, b').count()).toBe(0);
  });

  test('full screen is entered and left', async () => {
    await button('Full screen').click();
    await viewer.page.waitForFunction('document.fullscreenElement === stream');
    await button('Full screen').click();
    await viewer.page.waitForFunction('!document.fullscreenElement');
  });
});

describe('fit="resize"', () => {
  const sized = (width, height) => ({ attributes: 'fit="resize"', style: `width:${width}px;height:${height}px` });
  const sizeOf = (page) => page.evaluate('[innerWidth, innerHeight]');
  const pictured = ({ page }) =>
    expect.poll(() => page.evaluate('["deviceWidth", "deviceHeight"].map((key) => stream.client.frame.metadata[key])'));

  test('the page follows the first viewer, then the next, and gets its own size back', async () => {
    const [page] = agent.context.pages();
    const first = await openViewer(daemon, sized(800, 600));
    await pictured(first).toEqual([800, 600]);
    const second = await openViewer(daemon, sized(400, 700));
    await first.page.evaluate('stream.style.width = "900px"');
    await pictured(second).toEqual([900, 600]);
    await quietPeriod();
    expect(await sizeOf(page)).toEqual([900, 600]);
    await first.close();
    await pictured(second).toEqual([400, 700]);
    expect(await second.canvas.boundingBox()).toMatchObject({ width: 400, height: 700 });
    await second.close();
    await expect.poll(() => sizeOf(page)).toEqual([1280, 720]);
  });

  describe("in someone else's browser", () => {
    let cdp, owner;

    beforeAll(async () => {
      cdp = String(await freePort());
      owner = await chromium.launch({ executablePath: findBrowser(), args: [`--remote-debugging-port=${cdp}`] });
    });
    afterAll(() => owner?.close());

    async function openPage(viewport) {
      const page = await owner.newPage({ viewport });
      onTestFinished(() => page.close());
      await page.goto(`${site.url}/red`);
      return page;
    }

    async function view(starting) {
      const stream = await starting;
      onTestFinished(stream.close);
      return { stream, viewer: await openViewer(stream, sized(640, 480)) };
    }

    test('nothing is resized unless the owner allows it', async () => {
      const page = await openPage({ width: 900, height: 500 });
      await view(startDaemon({ cdp }));
      await quietPeriod();
      expect(await sizeOf(page)).toEqual([900, 500]);
    });

    test.each([
      ['an attached window', null, () => startDaemon({ cdp, allowResize: true })],
      ['an attached emulated page', { width: 900, height: 500 }, () => startDaemon({ cdp, allowResize: true })],
      ['a Playwright page', { width: 900, height: 500 }, (page) => streamPage(page, { allowResize: true })],
    ])('%s is resized with allowResize, and restored', async (_, viewport, start) => {
      const page = await openPage(viewport);
      const before = await sizeOf(page);
      const { viewer, stream } = await view(start(page));
      await pictured(viewer).toEqual([640, 480]);
      expect(await sizeOf(page)).toEqual([640, 480]);
      await viewer.page.evaluate('stream.fit = "contain"');
      await expect.poll(() => sizeOf(page)).toEqual(before);
      await viewer.page.evaluate('stream.fit = "resize"');
      await expect.poll(() => sizeOf(page)).toEqual([640, 480]);
      await stream.close();
      await expect.poll(() => sizeOf(page)).toEqual(before);
    });
  });

  test('with scale 2 the picture has twice the pixels, and clicks land where they are aimed', async () => {
    const sharp = await startDaemon({ url: `${site.url}/red`, scale: 2 });
    onTestFinished(sharp.close);
    const { page, close } = await connectAgent(sharp.cdpUrl());
    onTestFinished(close);
    const viewer = await openViewer(sharp, { ...sized(600, 400), deviceScaleFactor: 2 });
    await expect.poll(() => viewer.canvas.evaluate(({ width, height }) => [width, height])).toEqual([1200, 800]);
    expect(await page.evaluate('[innerWidth, innerHeight, devicePixelRatio]')).toEqual([600, 400, 2]);
    await viewer.page.mouse.click(450, 300);
    await expect.poll(() => eventsOf(page, 'mousedown')).toMatchObject([{ x: 450, y: 300 }]);
  });
});
