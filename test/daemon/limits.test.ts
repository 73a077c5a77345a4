import { once } from 'node:events';
import { expect, test } from 'vitest';
import { agent, daemon, first, join, pageRuns, routes, site, useTabs } from '../support/rigs/tabs.ts';

useTabs({ maxFileBytes: 2 ** 20 });

test('a page that opens popups on a timer gets none, and the person few notices', async () => {
  const viewer = await join();
  await pageRuns(first, `let tries = 0; setInterval(() => (open('/blue'), ++tries === 130 && console.log('done')))`);
  await viewer.waitFor('console');
  expect(daemon.stats().tabs).toBe(1);
  expect(viewer.all('notice').length).toBeOneOf([2, 3]);
});

test.each([
  ["the browser's own context", () => first],
  ["a context of the agent's", async () => (await agent.browser.newContext()).newPage()],
])('a download that never ends is stopped in %s, with nobody watching', async (_, openPage) => {
  let stopped;
  routes['/endless'] = (_, response) => {
    response.writeHead(200, { 'Content-Disposition': 'attachment' });
    const timer = setInterval(() => response.write(Buffer.alloc(200_000)), 20);
    stopped = once(response, 'close').then(() => (clearInterval(timer), 'stopped'));
  };
  const page = await openPage();
  await page.goto(`${site.url}/red`);
  await page.evaluate('setTimeout(() => (location = "/endless"))');
  await expect.poll(() => stopped).toBe('stopped');
  if (page !== first) await page.context().close();
});
