import { findBrowser, startDaemon, streamPage } from '@browser-stream/daemon';
import { chromium } from 'playwright-core';
import { afterAll, afterEach, beforeAll, expect, onTestFinished } from 'vitest';
import { connectAgent, drawn } from '../fixtures.ts';
import { startSite } from '../site.ts';
import { startViewerBrowser } from '../viewer.ts';

export const SELECT = `<label>Fruit <select style="margin: 40px; width: 160px">
  <option>Apple<option>Banana<option disabled>Cherry<option hidden>Hidden
  <optgroup label="Citrus"><option>Lemon<option>Lime</optgroup>
  <optgroup label="Sold out" disabled><option>Mango</optgroup></select></label>`;
const RECORD = `window.events = [];
  for (const type of ['input', 'change', 'keydown'])
    (window.root ?? window).addEventListener(type, (event) => events.push(type + ' ' + (event.key ?? event.target.value)));`;
export const recorded = (body) => `<!doctype html>${body}<script>${RECORD}</script>`;
const shadowed = (mode) =>
  recorded(`<div></div><script>
    var root = document.querySelector('div').attachShadow({ mode: '${mode}' });
    root.innerHTML = \`${SELECT}\`;
  </script>`);
const FRAME_INSET = 9 + 5;
export const framed = (src) =>
  `<!doctype html><iframe src="${src}" style="margin: 70px 130px; border: 9px solid; padding: 5px" width="700" height="400"></iframe>`;
export const guarded = (realm) => (request, response) => {
  const allowed = request.headers.authorization === `Basic ${Buffer.from(`ada:pä:ss`).toString('base64')}`;
  response
    .writeHead(allowed ? 200 : 401, { 'Content-Type': 'text/html', 'WWW-Authenticate': `Basic realm="${realm}"` })
    .end(allowed ? '<title>Welcome</title>' : '<title>Refused</title>');
};
export const asking = (call) => `<button onclick="window.answer = [${call}]">Ask</button>`;

export const routes = {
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

export let site, otherSite, viewers, daemon, owner, remote, viewer;

export function useSiteAndViewers() {
  beforeAll(async () => {
    [site, viewers] = await Promise.all([startSite(routes), startViewerBrowser()]);
    otherSite = site.url.replace('127.0.0.1', 'localhost');
    routes['/cross-site'] = framed(`${otherSite}/select`);
    routes['/nested'] = framed(`${otherSite}/back`);
    routes['/back'] = framed(`${site.url}/select`);
  });
  afterAll(() => Promise.all([viewers?.close(), site.close()]));
}

/** A launched daemon with an agent on `remote`, and a `viewer` whose open prompt is cancelled after each test. */
export function useDaemon() {
  let agent;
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
}

/** A page of its `owner`'s own Playwright as `remote`, with a `viewer`. */
export function useStreamedPage() {
  let stream;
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
}

export const promptOf = (who = viewer) => who.page.locator('[part~=prompt]');
export const gone = (who) => promptOf(who).waitFor({ state: 'detached' });
export const option = (name, who = viewer) => who.page.getByRole('option', { name, exact: true });
export const button = (name, who = viewer) => promptOf(who).getByRole('button', { name });
export const events = (frame = remote) => frame.evaluate('events');
export const expectAnswer = (answer) => expect.poll(() => remote.evaluate('window.answer')).toEqual([answer]);

export async function visit(path) {
  await remote.goto(site.url + path);
  for (const frame of remote.frames()) await drawn(frame);
}

export function show(body) {
  routes['/page'] = recorded(body);
  return visit('/page');
}

/** Playwright's own box leaves out the border and padding of a cross-site frame. */
export async function boxOf(frame, selector, inset = 0) {
  const box = await frame.$eval(selector, (element) => element.getBoundingClientRect().toJSON());
  const { x, y } = frame.parentFrame?.() ? await boxOf(frame.parentFrame(), 'iframe', FRAME_INSET) : { x: 0, y: 0 };
  return { ...box, x: x + box.x + inset, y: y + box.y + inset };
}

export async function open(control) {
  await viewer.click(control);
  await promptOf().waitFor();
}

export async function press(...keys) {
  for (const key of keys) await viewer.page.keyboard.press(key);
}

export async function join(options) {
  const other = await viewers.open(daemon.url, options);
  onTestFinished(other.close);
  return other;
}
