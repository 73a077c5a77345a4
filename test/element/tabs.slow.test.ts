import { afterAll, beforeAll, expect, test } from 'vitest';
import { colouredPage, forThisTest, portOf, quietPeriod } from '../support/fixtures.ts';
import { startRelay } from '../support/relay.ts';
import { agent, agentOpens, daemon, first, otherSite, pageRuns, routes, show, useTabs } from '../support/rigs/tabs.ts';
import { startViewerBrowser } from '../support/viewer.ts';

let viewers;
useTabs();
beforeAll(async () => void (viewers = await startViewerBrowser()));
afterAll(() => viewers?.close());

async function open(attributes, url = daemon.url) {
  const viewer = await forThisTest(viewers.open(url, { attributes, style: 'width:640px' }));
  const colours = { red: [255, 0, 0], lime: [0, 255, 0], blue: [0, 0, 255] };
  const pixel = () =>
    viewer.canvas.evaluate((canvas) => [...canvas.getContext('2d').getImageData(500, 400, 1, 1).data]);
  return {
    ...viewer,
    button: (name) => viewer.page.getByRole('button', { name, exact: true }),
    shows: (colour) => expect.poll(pixel).toEqual([...colours[colour], 255]),
  };
}

test('a chosen tab moves that viewer alone, outlasts a lost connection, and a button follows again', async () => {
  const link = await forThisTest(startRelay(portOf(daemon.url)));
  const [chooser, other] = [await open('controls view-only', link.url), await open('')];
  await agentOpens('blue');
  await chooser.shows('blue');
  await chooser.button('red').click();
  await chooser.shows('red');
  await agentOpens('lime');
  await other.shows('lime');
  const viewerId = await chooser.page.evaluate('stream.client.latest.hello.viewerId');
  link.cut();
  await chooser.page.waitForFunction(
    `stream.client.latest.hello?.viewerId > ${viewerId} && stream.client.latest.watching`,
  );
  expect(await chooser.page.locator('[aria-current=true] bdi').textContent()).toBe('red');
  await chooser.button('Follow the agent').click();
  await chooser.shows('lime');
  expect(await chooser.button('Follow the agent').count()).toBe(0);
});

test('the tab attribute stays on one tab, says when that has closed, and can be taken off', async () => {
  const { page, shows } = await open('');
  await page.evaluate('stream.setAttribute("tab", ` ${stream.client.tabs[0].tabId.toUpperCase()} `)');
  await page.waitForFunction('stream.client.latest.watching.mode === "pinned"');
  await agentOpens('blue');
  await page.waitForFunction('stream.client.tabs[1]?.title === "blue"');
  await shows('red');
  await first.close();
  await page.getByText('This tab is not open').waitFor();
  await page.evaluate('stream.removeAttribute("tab")');
  await shows('blue');
});

test("another tab's dialog takes no key, and is a click away", async () => {
  routes['/note'] = colouredPage('blue', '<input style="width:300px;height:40px">');
  const second = await agent.context.newPage();
  await second.goto(`${otherSite}/note`);
  const { page, click, button, shows } = await open('');
  await shows('blue');
  await click({ x: 20, y: 20 });
  await page.keyboard.type('some ');
  await pageRuns(first, 'window.answer = confirm("Sure?")');
  await button('Another tab is asking').waitFor();
  await page.keyboard.type('more words');
  await expect.poll(() => second.inputValue('input')).toBe('some more words');
  await button('Another tab is asking').click();
  await button('Cancel').click();
  await expect.poll(() => first.evaluate('window.answer')).toBe(false);
});

test("the page's own dialog takes no key while the person is typing", async () => {
  await show(`<input style="width:300px;height:40px" oninput="if (value === 'so') window.answer = confirm('Sure?')">`);
  const { page, click, button } = await open('');
  await click({ x: 20, y: 20 });
  await page.keyboard.type('some more words, and a few more\n', { delay: 40 });
  await expect.poll(() => button('OK').evaluate((ok) => ok.matches(':focus'))).toBe(true);
  await page.keyboard.press('Escape');
  await expect.poll(() => first.evaluate('window.answer')).toBe(false);
});

test('an address that is being typed loads in the tab where it was begun', async () => {
  const { page, shows } = await open('controls');
  await page.getByRole('textbox', { name: 'Address' }).click();
  await page.keyboard.type(otherSite);
  const second = await agentOpens('blue');
  await quietPeriod();
  await page.keyboard.type('/lime\n');
  await shows('lime');
  await expect.poll(() => [first.url(), second.url().endsWith('/blue')]).toEqual([`${otherSite}/lime`, true]);
});

test('a blocked popup opens from its notice', async () => {
  const { button, shows } = await open('');
  await pageRuns(first, 'open("/blue")');
  await button('Open').click();
  await shows('blue');
});
