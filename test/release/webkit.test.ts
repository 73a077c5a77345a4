import { streamPage } from '@browser-stream/daemon';
import { afterAll, afterEach, beforeAll, beforeEach, describe, expect, it, vi } from 'vitest';
import { showsExactly } from '../support/pictures.ts';
import { startViewerBrowser } from '../support/viewer.ts';
import { hasWebKit, KEY, startWebKit } from '../support/webkit.ts';

const WORDS = Array.from({ length: 2000 }, (_, index) => (index * 7919).toString(36)).join(' ');
const PAGE = `<body style="margin:0;font:15px serif;caret-color:transparent">
  <header style="margin-top:60px;padding:9px;background:linear-gradient(90deg,#fc9,#9cf)">
    <input id="first"> <input id="second"> <select><option>Matte<option>Gloss</select>
    <button onclick="answers.push(confirm('Place the order?'))">Order</button>
  </header><p>${WORDS}<script>var answers = []</script>`;

describe.skipIf(!hasWebKit)(`WebKit as a viewer${hasWebKit ? '' : ' (install webkit2gtk-driver and xvfb)'}`, () => {
  let chromium, webkit, remote, stream;
  const until = (expression) => vi.waitUntil(() => webkit.evaluate(expression), { timeout: 20_000 });
  const own = (selector) => `stream.shadowRoot.querySelector('${selector}')`;
  const middleOf = ({ x, y, width, height }) => ({ x: x + width / 2, y: y + height / 2 });
  // The picture is at full size in the host page's corner, so the two pages share their coordinates.
  const clickRemote = async (selector) => webkit.click(middleOf(await remote.locator(selector).boundingBox()));
  const clickOwn = async (selector) =>
    webkit.click(middleOf(await until(`${own(selector)}?.getBoundingClientRect().toJSON()`)));
  const valueOf = (selector) => expect.poll(() => remote.inputValue(selector));

  beforeAll(async () => void ([chromium, webkit] = await Promise.all([startViewerBrowser(), startWebKit()])), 120_000);
  afterAll(() => Promise.all([chromium?.close(), webkit?.close()]));
  beforeEach(async () => {
    remote = await chromium.browser.newPage({ viewport: { width: 640, height: 360 } });
    // With no listener, Playwright dismisses every dialog.
    remote.on('dialog', () => {});
    await remote.setContent(PAGE);
    stream = await streamPage(remote);
    chromium.routes['/webkit'] = `<!doctype html><body style="margin:0">
      <browser-stream src="${stream.url}" style="width:640px"></browser-stream>
      <script>
        var stream = document.querySelector('browser-stream'), errors = [];
        addEventListener('stream-error', ({ detail }) => errors.push(detail.message));
        addEventListener('error', ({ message }) => errors.push(message));
      </script><script src="/browser-stream.js"></script>`;
    await webkit.goto(`${chromium.url}/webkit`);
    await until('Boolean(stream.client?.frame)');
  });
  afterEach(async () => {
    const errors = await webkit.evaluate('errors');
    await stream.close();
    await remote.close();
    expect(errors).toEqual([]);
  });

  it('shows tiles that equal a screenshot, also after scrolling', async () => {
    const canvas = { evaluate: (read) => webkit.evaluate(`(${read})(${own('canvas')})`) };
    const isExact = () => showsExactly({ page: webkit, canvas }, remote);
    await expect.poll(isExact).toBe(true);
    await webkit.wheel({ x: 300, y: 200 }, 120);
    await until('stream.client.frame.metadata.scrollOffsetY > 0');
    await expect.poll(isExact).toBe(true);
  });

  it('types, edits, tabs, copies and pastes', async () => {
    await clickRemote('#first');
    await webkit.type(`it's 1/2x${KEY.Backspace}`);
    await valueOf('#first').toBe("it's 1/2");
    await webkit.evaluate(`void ['write', 'writeText'].forEach((name) => {
      const write = navigator.clipboard[name].bind(navigator.clipboard);
      navigator.clipboard[name] = (what) => write(what).then(() => (window.copied = true));
    })`);
    await webkit.chord(KEY.Control, 'a');
    await webkit.chord(KEY.Control, 'c');
    await until('window.copied');
    await webkit.type(KEY.Tab);
    await webkit.chord(KEY.Control, 'v');
    await valueOf('#second').toBe("it's 1/2");
  });

  it('picks from a select, and accepts and cancels a confirm', async () => {
    const promptCloses = () => until(`!${own('.prompt')}`);
    await clickRemote('select');
    await clickOwn('[role=option]:last-of-type');
    await valueOf('select').toBe('Gloss');
    await promptCloses();
    await clickRemote('button');
    await clickOwn('.prompt .primary');
    await promptCloses();
    await clickRemote('button');
    await until(`Boolean(${own('.primary:focus')})`);
    await webkit.type(KEY.Escape);
    await expect.poll(() => remote.evaluate('answers')).toEqual([true, false]);
  });
});
