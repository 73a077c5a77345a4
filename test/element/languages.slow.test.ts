import { startDaemon } from '@browser-stream/daemon';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { connectAgent, forThisTest } from '../support/fixtures.ts';
import { startViewerBrowser } from '../support/viewer.ts';

let daemon, agent, viewers;
beforeAll(async () => {
  [daemon, viewers] = await Promise.all([
    startDaemon({ port: 0, viewport: { width: 640, height: 480 } }),
    startViewerBrowser(),
  ]);
  agent = await connectAgent(daemon.cdpUrl());
  viewers.routes['/shop'] =
    '<title>Shop</title><button style="position:fixed;left:20px;top:90px" onclick="window.pressed = true">Go</button>';
  await agent.page.goto(`${viewers.url}/shop`);
});
afterAll(async () => {
  await agent?.close();
  await Promise.all([viewers?.close(), daemon?.close()]);
});

async function open(attributes, options) {
  const viewer = await forThisTest(viewers.open(daemon.url, { attributes, style: 'width:800px', ...options }));
  const named = (role, name) => viewer.page.getByRole(role, { name, exact: true });
  async function enter(address) {
    await viewer.page.locator('[part=address]').fill(address);
    await viewer.page.keyboard.press('Enter');
  }
  return { ...viewer, named, enter, notice: () => viewer.page.locator('[part=notice] .grow').textContent() };
}

test('it follows the nearest lang, across shadow roots and as that changes', async () => {
  const { page, named } = await open('controls');
  for (const [lang, name] of [
    ['de', 'Neu laden'],
    ['pt-BR', 'Recarregar'],
    ['constructor', 'Reload'],
    [' ZH-hans ', '刷新'],
    ['', 'Reload'],
    ['fr', 'Actualiser'],
  ]) {
    await page.evaluate((lang) => (document.documentElement.lang = lang), lang);
    await named('button', name).waitFor();
  }
  await page.evaluate(`window.outer = document.body.appendChild(document.createElement('div'));
    outer.attachShadow({ mode: 'open' }).appendChild(document.createElement('div')).append(stream);
    outer.lang = 'es'`);
  await named('button', 'Recargar').waitFor();
  await page.evaluate('stream.parentElement.lang = "ja"');
  await named('button', '再読み込み').waitFor();
  await page.evaluate('stream.lang = "en"');
  await named('button', 'Reload').waitFor();
});

test('accessible names are translated, and messages and slots replace some of them', async () => {
  const { page, named } = await open('controls lang="de"');
  await named('img', 'Bild der Remote-Seite').waitFor();
  await named('textbox', 'Adresse').waitFor();
  await named('textbox', 'Remote-Seite. Umschalt+Esc zum Verlassen.').waitFor();
  await named('button', 'Tab Shop schließen').waitFor();

  await page.evaluate(`stream.messages = { 'close-tab': '<b>{name}</b> zu', 'page-input': 'Tasten', back: undefined };
    stream.innerHTML = '<span slot="new-tab-label">Noch einer</span>'`);
  await named('button', '<b>Shop</b> zu').waitFor();
  await named('textbox', 'Tasten').waitFor();
  await named('button', 'Noch einer').waitFor();
  expect(await named('button', 'Zurück').count()).toBe(1);
});

test("a notice is worded by its code, and one with an unknown code keeps the server's text", async () => {
  const { page, enter, notice } = await open('controls lang="de"');
  await enter('ftp://example.test');
  await expect.poll(notice).toBe('Die Seite lässt sich nicht öffnen (ftp:).');
  await page.evaluate('stream.lang = "en"');
  await expect.poll(notice).toBe('A viewer cannot open ftp: addresses. Use http or https.');
  await page.evaluate(`stream.messages = { 'notice-navigate-failed': 'No {detail} here. {message}' }`);
  await expect.poll(notice).toMatch(/^No ftp: here\. A viewer cannot/);

  const arrives = (fields) => page.evaluate((fields) => stream.client.emit('notice', fields), fields);
  await page.evaluate('stream.lang = "de"');
  await arrives({ code: 'popup-blocked', message: 'From a server that sends no detail.' });
  await expect.poll(notice).toBe('Popup blockiert.');
  await arrives({ code: 'from-a-later-version', message: '<i>{detail}</i>' });
  await expect.poll(notice).toBe('<i>{detail}</i>');
});

test('an error is translated, on a host page that is not in UTF-8', async () => {
  viewers.routes['/latin'] = (_, response) =>
    response
      .writeHead(200, { 'Content-Type': 'text/html; charset=windows-1252' })
      .end('<browser-stream lang="de" src="ftp://x"></browser-stream><script src="/browser-stream.js"></script>');
  const page = await forThisTest(viewers.browser.newPage());
  await page.goto(`${viewers.url}/latin`);
  expect(await page.locator('[part=status] p').textContent()).toBe('Ungültige Adresse.');
});

test("the viewer page follows ?lang=, or else the browser's language", async () => {
  const page = await forThisTest(viewers.browser.newPage({ locale: 'fr-CA' }));
  for (const [query, lang, heading, button] of [
    ['', 'fr-CA', 'Navigateur distant', 'Actualiser'],
    ['?lang=JA', 'JA', 'リモートブラウザ', '再読み込み'],
    ['?lang=tlh', 'en', 'Remote browser', 'Reload'],
  ]) {
    await page.goto(daemon.url.replace('ws:', 'http:') + query);
    await page.locator('[state=live]').getByRole('button', { name: button }).waitFor();
    expect([await page.getAttribute('html', 'lang'), await page.textContent('h1')]).toEqual([lang, heading]);
  }
});

test('a long label stays inside a narrow element', async () => {
  const { named } = await open('controls lang="de"', { style: 'width:320px;height:480px' });
  // Another viewer's badge takes room too.
  await open('');
  await named('img', /^Auch hier: Person \d+$/).waitFor();
  const { x, width } = await named('button', 'Übernehmen').boundingBox();
  expect(x + width).toBeLessThanOrEqual(320);
});

test('right to left, the bars are mirrored, and the address and the picture are not', async () => {
  const { page, named, click } = await open('controls dir="rtl"');
  const left = async (name) => (await named('button', name).boundingBox()).x;
  expect(await left('Back')).toBeGreaterThan(await left('Reload'));
  expect(await left('Reload')).toBeGreaterThan(await left('Full screen'));
  expect(await page.locator('[part=address]').evaluate((input) => getComputedStyle(input).direction)).toBe('ltr');
  await click(agent.page.locator('button'));
  await expect.poll(() => agent.page.evaluate('window.pressed')).toBe(true);
});
