import { findBrowser, startDaemon, streamPage } from '@browser-stream/daemon';
import { chromium } from 'playwright-core';
import { afterAll, afterEach, beforeAll, describe, expect, onTestFinished, test } from 'vitest';
import { connectAgent } from './fixtures.ts';
import { startSite } from './support/site.ts';
import { startViewerBrowser } from './support/viewer.ts';

const SELECT = `<label>Fruit <select style="margin: 40px; width: 160px">
  <option>Apple<option>Banana<option disabled>Cherry<option hidden>Hidden
  <optgroup label="Citrus"><option>Lemon<option>Lime</optgroup>
  <optgroup label="Sold out" disabled><option>Mango</optgroup></select></label>`;
const RECORD = `window.events = [];
  for (const type of ['input', 'change', 'keydown'])
    (window.root ?? window).addEventListener(type, (event) => events.push(type + ' ' + (event.key ?? event.target.value)));`;
const recorded = (body) => `<!doctype html>${body}<script>${RECORD}</script>`;
const shadowed = (mode) =>
  recorded(`<div></div><script>
    var root = document.querySelector('div').attachShadow({ mode: '${mode}' });
    root.innerHTML = \`${SELECT}\`;
  </script>`);
const FRAME_INSET = 9 + 5;
const framed = (src) =>
  `<!doctype html><iframe src="${src}" style="margin: 70px 130px; border: 9px solid; padding: 5px" width="700" height="400"></iframe>`;
const guarded = (realm) => (request, response) => {
  const allowed = request.headers.authorization === `Basic ${Buffer.from(`ada:pä:ss`).toString('base64')}`;
  response
    .writeHead(allowed ? 200 : 401, { 'Content-Type': 'text/html', 'WWW-Authenticate': `Basic realm="${realm}"` })
    .end(allowed ? '<title>Welcome</title>' : '<title>Refused</title>');
};
const asking = (call) => `<button onclick="window.answer = [${call}]">Ask</button>`;

const routes = {
  '/select': recorded(SELECT),
  '/open': shadowed('open'),
  '/closed': shadowed('closed'),
  '/same-origin': framed('/select'),
  '/record.js': (_, response) => response.writeHead(200, { 'Content-Type': 'text/javascript' }).end(RECORD),
  '/strict': (_, response) =>
    response
      .writeHead(200, {
        'Content-Type': 'text/html',
        'Content-Security-Policy': "default-src 'none'; script-src 'self'; require-trusted-types-for 'script'",
      })
      .end(`<!doctype html>${SELECT}<script src="/record.js"></script>`),
};
let site, otherSite, viewers, remote, viewer;

beforeAll(async () => {
  [site, viewers] = await Promise.all([startSite(routes), startViewerBrowser()]);
  otherSite = site.url.replace('127.0.0.1', 'localhost');
  routes['/cross-site'] = framed(`${otherSite}/select`);
  routes['/nested'] = framed(`${otherSite}/back`);
  routes['/back'] = framed(`${site.url}/select`);
});
afterAll(() => Promise.all([viewers?.close(), site.close()]));

const promptOf = (who = viewer) => who.page.locator('[part~=prompt]');
const gone = (who) => promptOf(who).waitFor({ state: 'detached' });
const option = (name, who = viewer) => who.page.getByRole('option', { name, exact: true });
const button = (name, who = viewer) => promptOf(who).getByRole('button', { name });
const events = (frame = remote) => frame.evaluate('events');
const expectAnswer = (answer) => expect.poll(() => remote.evaluate('window.answer')).toEqual([answer]);
const painted = (frame) =>
  frame.evaluate(() => new Promise((resolve) => requestAnimationFrame(() => requestAnimationFrame(resolve))));

async function visit(path) {
  await remote.goto(site.url + path);
  for (const frame of remote.frames()) await painted(frame);
}

function show(body) {
  routes['/page'] = recorded(body);
  return visit('/page');
}

/** Playwright's own box leaves out the border and padding of a cross-site frame. */
async function boxOf(frame, selector, inset = 0) {
  const box = await frame.$eval(selector, (element) => element.getBoundingClientRect().toJSON());
  const { x, y } = frame.parentFrame?.() ? await boxOf(frame.parentFrame(), 'iframe', FRAME_INSET) : { x: 0, y: 0 };
  return { ...box, x: x + box.x + inset, y: y + box.y + inset };
}

async function open(control) {
  await viewer.click(control);
  await promptOf().waitFor();
}

async function press(...keys) {
  for (const key of keys) await viewer.page.keyboard.press(key);
}

describe('with a daemon', () => {
  let daemon, agent;

  beforeAll(async () => {
    daemon = await startDaemon({ port: 0 });
    agent = await connectAgent(daemon.cdpUrl());
    remote = agent.page;
    // Without a listener, Playwright would dismiss every dialog before a person saw it.
    agent.context.on('dialog', () => {});
    viewer = await viewers.open(daemon.url);
  });
  afterEach(async () => {
    await viewer.page.evaluate(`{
      const id = stream.client.latest.prompt?.prompt?.id;
      if (id) stream.client.send({ type: 'prompt_answer', id, accept: false });
    }`);
    await gone();
  });
  afterAll(async () => {
    await viewer?.close();
    await agent?.close();
    await daemon?.close();
  });

  async function join(options) {
    const other = await viewers.open(daemon.url, options);
    onTestFinished(other.close);
    return other;
  }

  async function expectPickInPlace(frame, box) {
    box ??= await boxOf(frame, 'select');
    await open(box);
    const [x, y] = await viewer.locate({ x: box.x, y: box.y + box.height });
    const list = await promptOf().boundingBox();
    expect(Math.hypot(list.x - x, list.y - y)).toBeLessThan(3);
    await option('Banana').click();
    await expect.poll(() => events(frame)).toEqual(['input Banana', 'change Banana']);
  }

  describe('a select', () => {
    test('lists its groups and disabled options, and opens again after a pick', async () => {
      await visit('/select');
      await open(remote.locator('select'));
      expect((await promptOf().ariaSnapshot()).split('\n').map((line) => line.trim())).toEqual([
        '- listbox "Fruit":',
        '- option "Apple" [selected]',
        '- option "Banana"',
        '- option "Cherry" [disabled]',
        '- group "Citrus":',
        '- option "Lemon"',
        '- option "Lime"',
        '- group "Sold out":',
        '- option "Mango" [disabled]',
      ]);
      await option('Cherry').click({ force: true });
      for (const name of ['Lime', 'Lime', 'Apple']) {
        await option(name).click();
        await gone();
        await open(remote.locator('select'));
      }
      expect(await events()).toEqual(['input Lime', 'change Lime', 'input Apple', 'change Apple']);
    });

    test('works by keyboard, and gives the keyboard back', async () => {
      await show(`${SELECT}<input>`);
      await open(remote.locator('select'));
      await press('ArrowDown', 'Escape');
      await gone();
      await press('Space');
      await promptOf().waitFor();
      await press('ArrowDown', 'ArrowDown', 'Enter');
      await gone();
      await press('Tab', 'x');
      await expect
        .poll(events)
        .toEqual(['keydown  ', 'input Lemon', 'change Lemon', 'keydown Tab', 'keydown x', 'input x']);
    });

    test('with 5,000 options opens at the chosen one and finds another as it is typed', async () => {
      const options = Array.from({ length: 5000 }, (_, n) => `<option ${n === 3000 ? 'selected' : ''}>n${n}`);
      await show(`<select>${options.join('')}</select>`);
      await open(remote.locator('select'));
      const list = await promptOf().boundingBox();
      const chosen = await viewer.page.locator('#option-3000').boundingBox();
      expect(chosen.y - list.y).toSatisfy((offset) => offset >= 0 && offset < list.height);
      await press(...'n4321', 'Enter');
      await expect.poll(events).toEqual(['input n4321', 'change n4321']);
    });

    test.each(['same-origin', 'cross-site', 'nested'])('works in a %s frame', async (name) => {
      await visit(`/${name}`);
      await expectPickInPlace(remote.frames().at(-1));
    });

    test.each(['open', 'closed'])('works in a shadow root that is %s', async (mode) => {
      await visit(`/${mode}`);
      const box = await remote.evaluate(`root.querySelector('select').getBoundingClientRect().toJSON()`);
      await expectPickInPlace(remote, box);
    });

    test('works under a strict CSP', async () => {
      await visit('/strict');
      await expectPickInPlace(remote);
    });

    test('works after setContent', async () => {
      await remote.goto('about:blank');
      await remote.setContent(recorded(SELECT));
      await expectPickInPlace(remote);
    });

    test('works in a popup', async () => {
      await show(asking(`window.open('/select')`));
      const [popup] = await Promise.all([remote.waitForEvent('popup'), viewer.click(remote.locator('button'))]);
      onTestFinished(() => popup.close());
      await viewer.page.waitForFunction(`stream.client.url.endsWith('/select')`);
      await painted(popup);
      await expectPickInPlace(popup);
    });

    test('reaches a viewer who joins, and goes when that viewer answers', async () => {
      await visit('/select');
      await open(remote.locator('select'));
      await option('Lime', await join()).click();
      await gone();
      await expect.poll(events).toEqual(['input Lime', 'change Lime']);
    });

    test('opens at a tap', async () => {
      await visit('/select');
      const phone = await join({ hasTouch: true });
      await phone.page.touchscreen.tap(...(await phone.locate(remote.locator('select'))));
      await option('Lime', phone).tap();
      await expect.poll(events).toEqual(['input Lime', 'change Lime']);
    });

    test('goes when the agent answers or navigates', async () => {
      await visit('/select');
      await open(remote.locator('select'));
      await remote.selectOption('select', 'Lime');
      await gone();
      await open(remote.locator('select'));
      await visit('/select');
      await gone();
    });

    test('takes the agent’s own clicks and keys as it would with no viewer', async () => {
      await visit('/select');
      await remote.click('select');
      await remote.keyboard.press('ArrowDown');
      await remote.keyboard.press('Enter');
      await expect.poll(events).toEqual(['input Banana', 'change Banana']);
      await gone();
    });
  });

  test.each([
    ['date', '2030-01-02', '2031-05-06'],
    ['time', '10:00', '13:45'],
    ['color', '#000000', '#3366ff'],
  ])('a %s input is set from the viewer', async (type, before, after) => {
    await show(`<input type="${type}" value="${before}" aria-label="Choice">`);
    const { x, y, width, height } = await remote.locator('input').boundingBox();
    await open({ x: x + width - 12, y: y + height / 2 });
    const input = promptOf().getByLabel('Choice');
    expect([await input.getAttribute('type'), await input.inputValue()]).toEqual([type, before]);
    await input.fill(after);
    await input.evaluate((field) => field.form.requestSubmit());
    await expect.poll(events).toEqual([`input ${after}`, `change ${after}`]);
    await expect.poll(() => remote.locator(':open').count()).toBe(0);
  });

  test('a date is not sent until the viewer’s calendar closes', async () => {
    await show('<input type="date" value="2030-01-02">');
    const { x, y, width, height } = await remote.locator('input').boundingBox();
    await open({ x: x + width - 12, y: y + height / 2 });
    const input = promptOf().locator('input:open');
    await input.waitFor();
    for (const day of ['03', '04']) {
      await press('ArrowRight');
      await expect.poll(() => input.inputValue()).toBe(`2030-01-${day}`);
    }
    await press('Enter');
    await expect.poll(events).toEqual(['input 2030-01-04', 'change 2030-01-04']);
  });

  describe('a dialog', () => {
    test.each([
      ['alert', ['Enter'], undefined],
      ['confirm', ['Enter'], true],
      ['confirm', ['Escape'], false],
      ['prompt', ['Enter'], 'Ada'],
      ['prompt', ['B', 'o', 'Enter'], 'Bo'],
      ['prompt', ['Backspace', 'Enter'], ''],
      ['prompt', ['Escape'], null],
    ])('%s names its origin, and after %j returns %j', async (type, keys, answer) => {
      await show(asking(`${type}('Who?', 'Ada')`));
      await open(remote.locator('button'));
      expect(await promptOf().textContent()).toMatch(new RegExp(`${site.url} says\\s*Who\\?`));
      await press(...keys);
      await expectAnswer(answer);
    });

    test('names the origin of the frame that opened it', async () => {
      routes['/asking'] = asking(`confirm('Sure?')`);
      await show(framed(`${otherSite}/asking`));
      await open(await boxOf(remote.frames()[1], 'button'));
      expect(await promptOf().textContent()).toContain(`${otherSite} says`);
    });

    test('asks before a page is left', async () => {
      await show(`<a href="/select">Leave</a><script>onbeforeunload = (event) => event.preventDefault()</script>`);
      // Measured once, since a locator would wait for the navigation that was called off.
      const link = await boxOf(remote, 'a');
      await open(link);
      expect(await promptOf().textContent()).toContain('Leave this page?');
      await button('Cancel').click();
      await gone();
      await open(link);
      await button('OK').click();
      await expect.poll(() => remote.url()).toBe(`${site.url}/select`);
    });

    test('is shown when a popup opens it at once', async () => {
      routes['/eager'] = `<script>opener.answer = [confirm('Sure?')]; close()</script>`;
      await show(`<button onclick="window.open('/eager')">Open</button>`);
      await open(remote.locator('button'));
      await button('OK').click();
      await expectAnswer(true);
      await viewer.page.waitForFunction('stream.client.tabs.length === 1');
    });

    test('reaches a viewer who joins or reconnects, over the picture', async () => {
      await show(asking(`confirm('Sure?')`));
      await open(remote.locator('button'));
      await viewer.page.evaluate('stream.client.close()');
      await gone();
      const other = await join();
      await viewer.page.evaluate('stream.client.reconnect()');
      await promptOf().waitFor();
      await button('OK', other).click();
      await gone();
      await expectAnswer(true);
    });

    test('goes when the agent answers', async () => {
      await show('');
      const opened = remote.waitForEvent('dialog');
      const answer = remote.evaluate(() => prompt('Whose?'));
      await promptOf().waitFor();
      await (await opened).accept('mine');
      await gone();
      expect(await answer).toBe('mine');
    });
  });

  test.each([[['pä:ss']], [['wrong', 'pä:ss']]])('HTTP authentication takes the passwords %j', async (passwords) => {
    // A site of its own, since the browser remembers credentials.
    const locked = await startSite({ '/': guarded('Staff') });
    onTestFinished(locked.close);
    await show(`<a href="${locked.url}">Enter</a>`);
    await viewer.click(remote.locator('a'));
    for (const password of passwords) {
      const form = await promptOf().elementHandle();
      expect(await form.textContent()).toContain(locked.url);
      await viewer.page.keyboard.type('ada');
      await promptOf().getByLabel('Password').fill(password);
      await press('Enter');
      await form.waitForElementState('hidden');
    }
    await viewer.page.waitForFunction(`stream.client.tabs[0].title === 'Welcome'`);
  });

  test('the page cannot see our script', async () => {
    await show(`${SELECT}<script>
      var changes = 0;
      onload = () => new MutationObserver(() => changes++).observe(document, { subtree: true, childList: true, attributes: true });
    </script>`);
    await expectPickInPlace(remote);
    expect(await remote.evaluate('[typeof core, typeof reportToDaemon, changes]')).toEqual([
      'undefined',
      'undefined',
      0,
    ]);
  });

  test('markup in labels and messages stays text, and nothing is fetched', async () => {
    const markup = `<img src=${site.url}/spy><style>@import '${site.url}/spy';</style>`;
    const text = markup.replaceAll('<', '&lt;');
    const requests = [];
    viewer.page.on('request', (request) => requests.push(request.url()));
    await show(`<select title="${text}"><optgroup label="${text}"><option>${text}</select>
      <button value="${text}" onclick="prompt(value, value)">Ask</button>`);
    for (const control of ['select', 'button']) {
      await open(remote.locator(control));
      expect(await promptOf().textContent()).toContain(markup);
      expect(await promptOf().locator('img, style').count()).toBe(0);
      await press('Escape');
      await gone();
    }
    expect(requests).toEqual([]);
  });
});

describe('with streamPage', () => {
  let owner, stream;

  beforeAll(async () => {
    owner = await chromium.launch({ executablePath: findBrowser() });
    remote = await owner.newPage();
    stream = await streamPage(remote);
    viewer = await viewers.open(stream.url);
  });
  afterAll(async () => {
    await viewer?.close();
    await stream?.close();
    await owner?.close();
  });

  test('the agent’s dialog is dismissed if it has no listener, and is the listener’s if it has one', async () => {
    await show(asking(`confirm('Sure?')`));
    await remote.click('button');
    await expectAnswer(false);
    remote.once('dialog', (dialog) => dialog.accept());
    await remote.click('button');
    await expectAnswer(true);
    await gone();
  });

  test('a person’s dialog waits for the person', async () => {
    await show(asking(`confirm('Sure?')`));
    await open(remote.locator('button'));
    await button('OK').click();
    await expectAnswer(true);
  });

  test('a listener that takes its time keeps the dialog, even while a person drives', async () => {
    await show(asking(`prompt('Whose?')`));
    const [dialog] = await Promise.all([remote.waitForEvent('dialog'), open(remote.locator('button'))]);
    await dialog.accept('mine');
    await expectAnswer('mine');
    await gone();
  });

  test('a select works in a page that was loaded before the stream began', async () => {
    const page = await owner.newPage();
    await page.goto(`${site.url}/select`);
    const own = await streamPage(page);
    const watcher = await viewers.open(own.url);
    onTestFinished(() => Promise.all([watcher.close(), own.close()]));
    await watcher.click(page.locator('select'));
    await option('Lime', watcher).click();
    await expect.poll(() => events(page)).toEqual(['input Lime', 'change Lime']);
  });

  test('a one-time listener keeps the agent’s dialog until it answers', async () => {
    const page = await owner.newPage();
    const own = await streamPage(page);
    const watcher = await viewers.open(own.url);
    onTestFinished(() => Promise.all([watcher.close(), own.close()]));
    const opened = page.waitForEvent('dialog');
    const answer = page.evaluate(() => prompt('Whose?'));
    await promptOf(watcher).waitFor();
    await (await opened).accept('mine');
    expect(await answer).toBe('mine');
  });
});
