import { startDaemon } from '@browser-stream/daemon';
import { afterAll, afterEach, beforeAll, beforeEach, expect } from 'vitest';
import { activeTab, colouredPage, COLOURED_PAGES, connectAgent, drawn, shownTo, watch } from '../fixtures.ts';
import { startSite } from '../site.ts';

/** The extensions of the first release that have to do with tabs. */
export const RELEASED = 'ext=navigation.1,notices.1,prompts.1,text.1,files.1,heartbeat.1,handoff.1';
export const CURRENT = `${RELEASED},tabs.1`;

export const routes = { ...COLOURED_PAGES };
export let site, otherSite, daemon, agent, first;

/** A launched daemon whose agent starts each test on one red tab, `first`. Any error that it logs fails the test. */
export function useTabs(options) {
  const errors = [];
  let started = 0;
  beforeAll(async () => {
    site = await startSite(routes);
    otherSite = site.url.replace('127.0.0.1', 'localhost');
    daemon = await startDaemon({ viewport: { width: 640, height: 480 }, ...options });
    daemon.on('error', ({ during, error }) => errors.push(`${during}: ${error.stack}`));
    agent = await connectAgent(daemon.cdpUrl());
    // Without a listener, Playwright would dismiss every dialog before a person saw it.
    agent.context.on('dialog', () => {});
  });
  beforeEach(async () => {
    first = await agent.context.newPage();
    const before = agent.context.pages().filter((page) => page !== first);
    await Promise.all([first.goto(`${site.url}/red?${++started}`), ...before.map((page) => page.close())]);
    const viewer = await watch(daemon.url);
    await expect.poll(() => viewer.last('tabs')?.tabs.map(({ url }) => url)).toEqual([first.url()]);
    await viewer.close();
  });
  afterEach(() => expect(errors.splice(0)).toEqual([]));
  afterAll(async () => {
    await agent?.close();
    await daemon?.close();
    await site.close();
  });
}

export const showing = (viewer, colour) =>
  expect.poll(async () => [activeTab(viewer)?.title, await shownTo(viewer)]).toEqual([colour, colour]);

/** A raw viewer that can `type` and `choose` a tab by its title, once it shows the tab of this colour. */
export async function join(query = CURRENT, colour = 'red') {
  const viewer = await watch(`${daemon.url}?${query}`);
  await showing(viewer, colour);
  const idOf = (title) => viewer.last('tabs').tabs.find((tab) => tab.title === title)?.tabId;
  const press = (key, text = key.length === 1 ? key : undefined) => {
    viewer.send({ type: 'input_keyboard', eventType: 'keyDown', key, text });
    viewer.send({ type: 'input_keyboard', eventType: 'keyUp', key });
  };
  async function choose(title) {
    await expect.poll(() => idOf(title)).toBeDefined();
    viewer.send({ type: 'tab', action: 'select', tabId: idOf(title) });
    await showing(viewer, title);
  }
  return Object.assign(viewer, { idOf, press, choose, type: (text) => [...text].forEach((key) => press(key)) });
}

/** Loads a red page with this body in `first`. */
export async function show(body) {
  routes['/page'] = colouredPage('red', body);
  await first.goto(`${site.url}/page`);
  await drawn(first);
}

export async function agentOpens(colour) {
  const page = await agent.context.newPage();
  await page.goto(`${site.url}/${colour}`);
  return page;
}

/** Runs a script as the page would by itself. Playwright's own `evaluate` counts as a user's gesture. */
export async function pageRuns(page, expression) {
  const cdp = await agent.context.newCDPSession(page);
  await cdp.send('Runtime.evaluate', { expression: `setTimeout(() => { ${expression} })` });
}

/** Resolves once the daemon lists this many tabs. */
export const tabCount = (viewer, count) => expect.poll(() => viewer.last('tabs').tabs).toHaveLength(count);
