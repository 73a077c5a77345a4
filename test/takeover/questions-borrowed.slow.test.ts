import { streamPage } from '@browser-stream/daemon';
import { afterAll, beforeAll, expect, onTestFinished, test } from 'vitest';
import { launchBrowser } from '../support/browser.ts';
import { drawn, quietPeriod, watch } from '../support/fixtures.ts';
import {
  answer,
  APP_LINKS,
  ASKABLE,
  CREATE_PASSKEY,
  expectOutcome,
  expectTakesClick,
  GET_PASSKEY,
  LOCATE,
  REQUESTS,
  toApp,
  trying,
  tryIt,
} from '../support/rigs/questions.ts';
import { startSite } from '../support/site.ts';

const routes = { '/to-app': toApp };
let site, browser, page;

beforeAll(async () => {
  [site, browser] = await Promise.all([startSite(routes), launchBrowser({ viewport: { width: 640, height: 480 } })]);
  page = browser.contexts()[0].pages()[0];
});
afterAll(() => Promise.all([browser?.close(), site.close()]));

async function show(body) {
  routes['/page'] = body;
  await page.goto(`${site.url.replace('127.0.0.1', 'localhost')}/page`);
  await drawn(page);
  const stream = await streamPage(page);
  const errors = [];
  stream.on('error', ({ during, error }) => errors.push(`${during}: ${error.stack}`));
  onTestFinished(async () => {
    await stream.close();
    expect(errors).toEqual([]);
  });
  const viewer = await watch(`${stream.url}${stream.url.includes('?') ? '&' : '?'}${ASKABLE}`);
  await viewer.waitFor('frame');
  return Object.assign(viewer, { stream });
}

const SAMPLE = REQUESTS.filter(([need]) => ['a passkey', 'the location', 'notifications'].includes(need));
test.each(SAMPLE)('a request for %s is refused and explained', async (_, script, code, outcome) => {
  const viewer = await show(trying(script));
  expect(await tryIt(viewer)).toMatchObject({ code });
  await expectOutcome(page, outcome);
  await expectTakesClick(viewer, page);
});

test('a share sheet is refused and explained', async () => {
  // Chromium has no share sheet on Linux, so the page brings a stand-in that never answers.
  const standIn = '<script>Navigator.prototype.share = () => new Promise(() => {})</script>';
  const viewer = await show(trying("navigator.share({ text: 'Hello' })", standIn));
  expect(await tryIt(viewer)).toMatchObject({ code: 'share-unavailable' });
  await expectOutcome(page, 'AbortError');
  await expectTakesClick(viewer, page);
});

test.each(APP_LINKS)('an app that is opened by %s is stopped and explained', async (_, script) => {
  const viewer = await show(trying(script));
  expect(await tryIt(viewer)).toMatchObject({ code: 'app-link-blocked', detail: 'madeupapp' });
  // The dialog would take a moment to open.
  await quietPeriod(200);
  await expectTakesClick(viewer, page);
  // A tab that was opened for the app never gets a page, so only the browser can say that it has gone.
  const cdp = await page.context().newCDPSession(page);
  onTestFinished(() => cdp.detach());
  await expect
    .poll(async () => (await cdp.send('Target.getTargets', { filter: [{ type: 'page' }] })).targetInfos)
    .toHaveLength(1);
});

test('the page is changed only while a person acts', async () => {
  const viewer = await show(trying('0', '<script>var original = navigator.credentials.get</script>'));
  const isUntouched = () => page.evaluate('navigator.credentials.get === original');
  expect(await isUntouched()).toBe(true);
  await expectTakesClick(viewer, page);
  expect(await isUntouched()).toBe(false);
  await expect.poll(isUntouched, { timeout: 10_000 }).toBe(true);
  await expectTakesClick(viewer, page);
  await viewer.stream.close();
  await expect.poll(isUntouched).toBe(true);
});

test("the owner's authenticator and permissions work for a person", async () => {
  const viewer = await show(trying(`Promise.all([${CREATE_PASSKEY}, ${LOCATE}])`));
  const cdp = await page.context().newCDPSession(page);
  onTestFinished(() => cdp.detach());
  await cdp.send('WebAuthn.enable');
  await cdp.send('WebAuthn.addVirtualAuthenticator', { options: { protocol: 'ctap2', transport: 'usb' } });
  await page.context().grantPermissions(['geolocation']);
  await page.context().setGeolocation({ latitude: 1, longitude: 2 });
  viewer.click(10, 10);
  await expectOutcome(page, '[object PublicKeyCredential],[object GeolocationPosition]');
  expect(viewer.all('notice')).toEqual([]);
});

test.each([
  ['a passkey', GET_PASSKEY],
  ['an app', "(location = 'madeupapp://join')"],
])('a person can free a tab that the agent left blocked by the dialog for %s', async (_, script) => {
  const viewer = await show(trying(script));
  await page.mouse.click(10, 10);
  const question = () => {
    viewer.click(10, 110);
    return viewer.last('prompt')?.prompt;
  };
  await expect.poll(question).toMatchObject({ kind: 'question', topic: 'unblock' });
  const returned = page.waitForEvent('load', () => page.url().endsWith('/page'));
  answer(viewer, viewer.last('prompt').prompt, true);
  await returned;
  await drawn(page);
  await expectTakesClick(viewer, page);
});
