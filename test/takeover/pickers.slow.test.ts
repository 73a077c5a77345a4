import { streamPage } from '@browser-stream/daemon';
import { describe, expect, onTestFinished, test } from 'vitest';
import { drawn } from '../support/fixtures.ts';
import {
  asking,
  boxOf,
  events,
  gone,
  join,
  open,
  option,
  press,
  promptOf,
  recorded,
  remote,
  SELECT,
  show,
  site,
  useDaemon,
  useSiteAndViewers,
  viewer,
  viewers,
  visit,
} from '../support/rigs/prompts.ts';

useSiteAndViewers();

describe('with a daemon', () => {
  useDaemon();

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
      await drawn(popup);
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
    await show(`<select style="width:200px" title="${text}"><optgroup label="${text}"><option>${text}</select>
      <p><button value="${text}" onclick="prompt(value, value)">Ask</button>`);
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
  test('a select works in a page that was loaded before the stream began', async () => {
    const page = await viewers.browser.newPage();
    await page.goto(`${site.url}/select`);
    const own = await streamPage(page);
    const watcher = await viewers.open(own.url);
    onTestFinished(() => Promise.all([watcher.close(), own.close()]));
    await watcher.click(page.locator('select'));
    await option('Lime', watcher).click();
    await expect.poll(() => events(page)).toEqual(['input Lime', 'change Lime']);
  });
});
