import { afterAll, beforeAll, beforeEach, describe, expect, onTestFinished, test } from 'vitest';
import { colouredPage, connectAgent, eventsOf, keepOnly } from './fixtures.ts';
import { startServer } from './support/servers.ts';
import { startSite } from './support/site.ts';
import { startViewerBrowser } from './support/viewer.ts';

const SERVERS = ['browser-stream', 'agent-browser@0.41.2'];
const [ALT, CONTROL, META] = [1, 2, 4];
const FORM = `<form onsubmit="events.push({ type: 'submit' }); return false"><input id="field"></form>
  <textarea id="area" rows="5" cols="60" style="font: 20px monospace"></textarea>`;
const LONG_PAGE = '<style>html { touch-action: auto !important }</style><div style="height: 9000px"></div>';

let site, browser;
beforeAll(async () => {
  [site, browser] = await Promise.all([
    startSite({ '/': colouredPage('white', '<main></main>') }),
    startViewerBrowser({ ignoreDefaultArgs: ['--hide-scrollbars'] }),
  ]);
});
afterAll(() => Promise.all([site?.close(), browser?.close()]));

// The server of the running block, its page as an agent sees it, the viewer, and a CDP session on the viewer's page.
let server, remote, viewer, local;

function useServer(kind, env) {
  let agent;
  beforeAll(async () => {
    server = await startServer(kind, { url: site.url, env });
    agent = await connectAgent(await server.cdpUrl());
    remote = await keepOnly(agent, site.url);
    viewer = await browser.open(server.url, {
      before: '<button id="before" style="display: block">Before</button>',
      after: '<button id="after">After</button><div style="height: 2000px"></div>',
      permissions: ['clipboard-read', 'clipboard-write'],
      hasTouch: true,
    });
    local = await viewer.context.newCDPSession(viewer.page);
  });
  afterAll(async () => {
    await viewer?.close();
    await agent?.close();
    await server?.close();
  });
}

const drawn = (page) =>
  page.evaluate(() => new Promise((done) => requestAnimationFrame(() => requestAnimationFrame(done))));

/** Replaces the remote page's content, and forgets the input that it has had. */
async function show(html) {
  await settle();
  await remote.evaluate((html) => {
    document.querySelector('main').innerHTML = html;
    window.events = [];
    scrollTo(0, 0);
  }, html);
  await drawn(remote);
}

/** Input keeps its order, so once a marker key has arrived, so has all that was sent before it. */
async function settle() {
  const marker = { type: 'input_keyboard', eventType: 'keyUp', key: 'F19', code: 'F19', text: '' };
  await viewer.page.evaluate((marker) => window.stream.client.send(marker), marker);
  await expect.poll(() => remote.evaluate(() => window.events.some(({ key }) => key === 'F19'))).toBe(true);
  await remote.evaluate(() => void (window.events = window.events.filter(({ key }) => key !== 'F19')));
}

const received = (type) => settle().then(() => eventsOf(remote, type));
const keysOf = async (type) => (await received(type)).map(({ key }) => key);
const textOf = (selector = '#field') => settle().then(() => remote.inputValue(selector));
const moveTo = async (target, options) => viewer.page.mouse.move(...(await viewer.locate(target)), options);
const press = (key) => viewer.page.keyboard.press(key);
const type = (text) => viewer.page.keyboard.type(text);

async function showForm() {
  await show(FORM);
  await viewer.click(remote.locator('#field'));
}

/** Keys as a layout other than Playwright's US one reports them. They are held in order and lifted in reverse. */
async function chord(...keys) {
  for (const key of keys)
    await local.send('Input.dispatchKeyEvent', { type: key.text ? 'keyDown' : 'rawKeyDown', ...key });
  for (const key of keys.reverse()) await local.send('Input.dispatchKeyEvent', { ...key, type: 'keyUp', text: '' });
}

const compose = (text) =>
  local.send('Input.imeSetComposition', { text, selectionStart: text.length, selectionEnd: text.length });
const commit = (text) => local.send('Input.insertText', { text });

/** Until the test ends. Input is bound again, since the platform is read once. */
async function becomeMac() {
  const become = (platform) =>
    viewer.page.evaluate(async (value) => {
      Object.defineProperty(navigator, 'platform', { value, configurable: true });
      for (const viewOnly of [true, false]) await Object.assign(window.stream, { viewOnly }).updateComplete;
      window.stream.focus();
    }, platform);
  const platform = await viewer.page.evaluate('navigator.platform');
  onTestFinished(() => become(platform));
  await become('MacIntel');
}

/** Until the test ends. */
async function styleElement(css) {
  const apply = (css) => viewer.page.evaluate((css) => void (window.stream.style.cssText = css), css);
  const before = await viewer.page.evaluate('stream.style.cssText');
  onTestFinished(() => apply(before));
  await apply(css);
  await drawn(viewer.page);
}

async function touch(type, ...points) {
  const touchPoints = [];
  for (const point of points) {
    const [x, y] = await viewer.locate(point);
    touchPoints.push({ x, y, id: point.id });
  }
  await local.send('Input.dispatchTouchEvent', { type, touchPoints });
}

describe.each(SERVERS)('input to %s', (kind) => {
  useServer(kind);

  describe('keys', () => {
    beforeEach(showForm);

    test('punctuation is typed, and a full stop is not Delete', async () => {
      await type('z');
      await press('Home');
      await type("a.b-c'![");
      expect(await textOf()).toBe("a.b-c'![z");
    });

    test('Backspace deletes one character', async () => {
      await type('ab');
      await press('Backspace');
      expect(await textOf()).toBe('a');
    });

    test('Enter submits a form once, and breaks a line in a textarea', async () => {
      await press('Enter');
      await press('Tab');
      await type('a\nb');
      expect(await textOf('#area')).toBe('a\nb');
      expect(await received('submit')).toHaveLength(1);
    });

    test('the page sees keys go up', async () => {
      await press('a');
      await press('ArrowLeft');
      expect(await keysOf('keyup')).toEqual(['a', 'ArrowLeft']);
    });

    test('Ctrl+A selects all', async () => {
      await type('abc');
      await press('Control+a');
      await type('x');
      expect(await textOf()).toBe('x');
    });

    test("a Mac's Cmd+A selects all", async () => {
      await becomeMac();
      await type('abc');
      await chord(
        { key: 'Meta', code: 'MetaLeft', windowsVirtualKeyCode: 91, modifiers: META },
        { key: 'a', code: 'KeyA', windowsVirtualKeyCode: 65, modifiers: META },
      );
      await type('x');
      expect(await textOf()).toBe('x');
    });

    test('AltGr+0 on a French Windows layout types @ and is no shortcut', async () => {
      await chord(
        { key: 'Control', code: 'ControlLeft', windowsVirtualKeyCode: 17, modifiers: CONTROL },
        { key: 'AltGraph', code: 'AltRight', windowsVirtualKeyCode: 18, modifiers: CONTROL | ALT },
        { key: '@', code: 'Digit0', text: '@', windowsVirtualKeyCode: 48, modifiers: CONTROL | ALT },
      );
      expect(await textOf()).toBe('@');
      expect((await received('keydown')).at(-1)).toMatchObject({ key: '@', held: [] });
      expect((await received('keyup'))[0]).toMatchObject({ key: '@', held: [] });
    });

    test('Option+L on a German Mac types @ and is no shortcut', async () => {
      await becomeMac();
      await chord(
        { key: 'Alt', code: 'AltLeft', windowsVirtualKeyCode: 18, modifiers: ALT },
        { key: '@', code: 'KeyL', text: '@', windowsVirtualKeyCode: 76, modifiers: ALT },
      );
      expect(await textOf()).toBe('@');
      expect((await received('keydown')).at(-1)).toMatchObject({ key: '@', held: [] });
    });

    test('a dead key and a letter make one character, as a key or as a composition', async () => {
      const dead = { key: 'Dead', code: 'BracketLeft', windowsVirtualKeyCode: 221 };
      await chord(dead);
      await chord({ key: 'ê', code: 'KeyE', text: 'ê', windowsVirtualKeyCode: 69 });
      expect(await textOf()).toBe('ê');
      await chord(dead);
      await compose('^');
      await chord({ key: 'ê', code: 'KeyE', windowsVirtualKeyCode: 229 });
      await commit('ê');
      expect(await textOf()).toBe('êê');
    });

    test('an IME commit is inserted once, and a cancelled composition not at all', async () => {
      for (const text of ['n', 'ni', 'nihao']) {
        await chord({ key: 'Process', code: 'KeyN', windowsVirtualKeyCode: 229 });
        await compose(text);
      }
      await chord({ key: 'Enter', code: 'Enter', windowsVirtualKeyCode: 229 });
      await commit('你好');
      await compose('ma');
      await compose('');
      expect(await textOf()).toBe('你好');
      expect(await received('submit')).toEqual([]);
    });

    test("an Android keyboard's text is inserted once", async () => {
      for (const text of ['h', 'ello', ' ', '😀']) {
        const key = { key: 'Unidentified', windowsVirtualKeyCode: 229 };
        await local.send('Input.dispatchKeyEvent', { type: 'rawKeyDown', ...key });
        await commit(text);
        await local.send('Input.dispatchKeyEvent', { type: 'keyUp', ...key });
      }
      expect(await textOf()).toBe('hello 😀');
    });

    test('a paste arrives once, with its lines and tabs', async () => {
      const text = 'héllo 😀\n\tworld';
      await viewer.page.evaluate((text) => navigator.clipboard.writeText(text), text);
      await press('Tab');
      await press('ControlOrMeta+v');
      await type('!');
      expect(await textOf('#area')).toBe(`${text}!`);
    });

    test('switching window lets go of keys and buttons', async () => {
      await local.send('Input.dispatchKeyEvent', { type: 'rawKeyDown', key: 'Alt', code: 'AltLeft', modifiers: ALT });
      await viewer.page.mouse.down();
      // A headless window never loses the focus.
      await viewer.page.evaluate(() => dispatchEvent(new Event('blur')));
      expect(await keysOf('keyup')).toEqual(['Alt']);
      expect(await received('mouseup')).toHaveLength(2);
      await viewer.page.mouse.up();
      await type('a');
      expect(await textOf()).toBe('a');
      expect((await received('keydown')).at(-1)).toMatchObject({ key: 'a', held: [] });
      expect(await received('mouseup')).toHaveLength(2);
    });

    test('a key is let go when the host page takes the focus', async () => {
      await viewer.page.keyboard.down('Shift');
      await viewer.page.focus('#after');
      await viewer.page.keyboard.up('Shift');
      expect(await keysOf('keyup')).toEqual(['Shift']);
    });

    test("the host page's shortcuts and scrolling are not triggered", async () => {
      await viewer.page.evaluate(() => {
        window.heard = [];
        for (const type of ['keydown', 'keypress', 'keyup'])
          addEventListener(type, ({ key }) => window.heard.push(key));
      });
      for (const key of ['/', 'Control+k', 'Space', 'PageDown', 'Escape']) await press(key);
      expect(await keysOf('keydown')).toEqual(['/', 'Control', 'k', ' ', 'PageDown', 'Escape']);
      expect(await viewer.page.evaluate('[heard, scrollY]')).toEqual([[], 0]);
    });

    test.each([
      ['Tab', 'after'],
      ['Shift+Tab', 'before'],
    ])('Tab leads in, and Shift+Escape then %s leads out', async (key, id) => {
      await viewer.page.focus('#before');
      await press('Tab');
      await press('Tab');
      await type('in');
      await press('Shift+Escape');
      await press(key);
      expect(await viewer.page.evaluate('document.activeElement.id')).toBe(id);
      expect(await textOf('#area')).toBe('in');
      expect(await keysOf('keyup')).toEqual(await keysOf('keydown'));
    });
  });

  describe('pointer', () => {
    beforeEach(() => show(''));

    test('all three buttons are pressed and released', async () => {
      await show('<div style="height: 400px" oncontextmenu="return false"></div>');
      for (const button of ['left', 'middle', 'right']) await viewer.click({ x: 300, y: 200 }, { button });
      const clicks = [0, 1, 2].map((button) => ({ button, x: 300, y: 200 }));
      expect(await received('mousedown')).toMatchObject(clicks);
      expect(await received('mouseup')).toMatchObject(clicks);
    });

    test('a double click selects a word, and a triple click the line', async () => {
      await show('<p>one <span>two</span> three</p><p>four</p>');
      const selected = () => settle().then(() => remote.evaluate('getSelection().toString().trim()'));
      await viewer.click(remote.locator('span'), { clickCount: 2 });
      expect(await selected()).toBe('two');
      await viewer.click(remote.locator('span'), { clickCount: 3 });
      expect(await selected()).toBe('one two three');
    });

    async function drag(from, to) {
      await moveTo(from);
      await viewer.page.mouse.down();
      await moveTo(to, { steps: 5 });
      await viewer.page.mouse.up();
    }

    test('a slider is dragged', async () => {
      await show('<input id="field" type="range" style="width: 400px">');
      await drag(remote.locator('#field'), { x: 500, y: 10 });
      expect(await textOf()).toBe('100');
    });

    test('drag and drop fires drop', async () => {
      await show(`<div id="card" draggable="true" style="height: 100px"
          ondragstart="event.dataTransfer.setData('text/plain', 'card')">Card</div>
        <div id="bin" style="height: 300px" ondragenter="return false" ondragover="return false"
          ondrop="this.textContent = event.dataTransfer.getData('text/plain'); return false"></div>`);
      await drag(remote.locator('#card'), remote.locator('#bin'));
      await expect.poll(() => remote.textContent('#bin')).toBe('card');
    });

    test('a hover has no button down', async () => {
      await show('<div style="height: 400px" onmousemove="this.textContent = `${event.x} ${event.buttons}`"></div>');
      await viewer.click({ x: 100, y: 100 });
      await moveTo({ x: 120, y: 100 });
      await expect.poll(() => remote.textContent('main')).toBe('120 0');
    });

    test('a press inside that ends outside is released once', async () => {
      await drag({ x: 1200, y: 100 }, { x: 1350, y: 100 });
      expect(await received('mouseup')).toMatchObject([{ x: 1279, y: 100 }]);
    });

    test('a click after 300 moves is prompt and in order', async () => {
      const [, clientY] = await viewer.locate({ x: 0, y: 50 });
      // From a script, since Playwright waits a frame for each move.
      await viewer.canvas.evaluate((canvas, clientY) => {
        for (let clientX = 1; clientX <= 300; clientX++)
          canvas.dispatchEvent(new PointerEvent('pointermove', { clientX, clientY }));
        for (const type of ['mousedown', 'mouseup'])
          canvas.dispatchEvent(new MouseEvent(type, { clientX: 300, clientY }));
      }, clientY);
      await settle();
      const events = await remote.evaluate(() => window.events.map(({ type, x }) => `${type} ${x}`));
      expect(events.slice(-3)).toEqual(['mousemove 300', 'mousedown 300', 'mouseup 300']);
      expect(events.length).toBeLessThan(10);
    });

    test('a wheel scrolls the remote page and not the host', async () => {
      await show(LONG_PAGE);
      await moveTo({ x: 300, y: 200 });
      await viewer.page.mouse.wheel(0, 200);
      await expect.poll(() => remote.evaluate('scrollY')).toBe(200);
      expect(await viewer.page.evaluate('scrollY')).toBe(0);
    });

    test.each([
      ['three lines', { deltaMode: 1, deltaY: 3 }, 100, 140],
      ['a page', { deltaMode: 2, deltaY: 1 }, 500, 720],
    ])('a wheel that reports %s scrolls about that far', async (_, wheel, least, most) => {
      await show(LONG_PAGE);
      await viewer.canvas.evaluate(
        (canvas, wheel) => canvas.dispatchEvent(new WheelEvent('wheel', { ...wheel, clientX: 300, clientY: 300 })),
        wheel,
      );
      await expect.poll(() => remote.evaluate('scrollY')).toSatisfy((y) => y >= least && y <= most);
    });
  });

  describe('touch', () => {
    const fingersAt = async (type) => (await eventsOf(remote, type)).map(({ touches }) => touches.join(' '));

    test('a tap is one click', async () => {
      await show(`<button style="padding: 40px" onclick="events.push({ type: 'click' })">Tap</button>`);
      await touch('touchStart', { id: 0, x: 40, y: 40 });
      await touch('touchEnd');
      await expect.poll(() => eventsOf(remote, 'click')).not.toEqual([]);
      expect(await received('click')).toHaveLength(1);
    });

    test('two fingers move and lift separately', async () => {
      await show('');
      const [first, second, moved] = [
        { id: 0, x: 100, y: 100 },
        { id: 1, x: 300, y: 100 },
        { id: 1, x: 400, y: 200 },
      ];
      await touch('touchStart', first);
      await touch('touchStart', first, second);
      await touch('touchMove', first, moved);
      await touch('touchEnd', first);
      await touch('touchEnd');
      await expect.poll(() => fingersAt('touchend')).toEqual(['400,200', '']);
      expect(await fingersAt('touchstart')).toEqual(['100,100', '100,100 300,100']);
      expect((await fingersAt('touchmove')).at(-1)).toBe('100,100 400,200');
    });

    test('a swipe scrolls the remote page and not the host', async () => {
      await show(LONG_PAGE);
      await touch('touchStart', { id: 0, x: 300, y: 500 });
      // Small steps, since a busy Chromium can scroll a step more or less than the finger went.
      for (let y = 480; y >= 200; y -= 20) await touch('touchMove', { id: 0, x: 300, y });
      await expect.poll(() => remote.evaluate('scrollY')).toBeGreaterThan(200);
      await touch('touchEnd');
      expect(await viewer.page.evaluate('scrollY')).toBe(0);
    });
  });
});

describe.each(SERVERS)('coordinates on %s with a width cap', (kind) => {
  useServer(kind, { AGENT_BROWSER_STREAM_MAX_WIDTH: '640' });
  beforeEach(() => show(''));

  const pictureWidth = () => viewer.page.evaluate('stream.client.frame.width');

  /** Clicks by shares of the picture, so that the expected point owes nothing to the frame's metadata. */
  async function expectExactClick(pageWidth) {
    const box = await viewer.canvas.evaluate((canvas) => canvas.getBoundingClientRect().toJSON());
    await viewer.page.mouse.click(box.x + box.width * 0.75, box.y + box.width * 0.4);
    const [{ x, y }] = await received('mousedown');
    expect(Math.abs(x - pageWidth * 0.75)).toBeLessThanOrEqual(1);
    expect(Math.abs(y - pageWidth * 0.4)).toBeLessThanOrEqual(1);
  }

  test.each([
    ['plain', ''],
    ['scaled', 'transform: scale(0.37); transform-origin: 30px 70px'],
    ['zoomed', 'zoom: 0.61'],
  ])('a click on a %s host lands within a pixel', async (_, css) => {
    await styleElement(`width: 1000px; height: 700px; ${css}`);
    expect(await pictureWidth()).toBeLessThanOrEqual(640);
    await expectExactClick(1280);
  });

  test('the bars beside a picture take no click, and its edge is x=0', async () => {
    await server.cli('set', 'viewport', 200, 100);
    await styleElement('width: 250px; height: 100px');
    await expect.poll(pictureWidth).toBe(200);
    const { x, y } = await viewer.page.locator('browser-stream').boundingBox();
    for (const offset of [10, 240, 25]) await viewer.page.mouse.click(x + offset, y + 50);
    expect(await received('mousedown')).toMatchObject([{ x: 0, y: 50 }]);
  });

  test('a click on a phone page with no viewport tag lands within a pixel', async () => {
    if (kind === 'browser-stream') {
      const cdp = await remote.context().newCDPSession(remote);
      await server.cli('set', 'viewport', 390, 844);
      await cdp.send('Emulation.setDeviceMetricsOverride', {
        width: 390,
        height: 844,
        deviceScaleFactor: 3,
        mobile: true,
      });
    } else await server.cli('set', 'device', 'iPhone 14');
    await remote.reload();
    await expect
      .poll(() => viewer.page.evaluate('stream.client.frame.metadata.pageScaleFactor'))
      .toBeCloseTo(390 / 980);
    await show('');
    await drawn(viewer.page);
    await expectExactClick(980);
  });
});

describe('agent-browser@0.27.0', () => {
  useServer('agent-browser@0.27.0');

  test('its picture is shown', async () => {
    await show('<div style="position: fixed; inset: 0; background: blue"></div>');
    const pixel = () =>
      viewer.canvas.evaluate((canvas) => [...canvas.getContext('2d').getImageData(99, 99, 1, 1).data]);
    await expect.poll(pixel).toSatisfy(([red, , blue]) => red < 50 && blue > 200);
  });

  test('a form is clicked, typed into, corrected and submitted', async () => {
    await showForm();
    await type('a.bc');
    await press('Backspace');
    await press('Enter');
    expect(await textOf()).toBe('a.b');
    expect(await received('submit')).toHaveLength(1);
  });
});
