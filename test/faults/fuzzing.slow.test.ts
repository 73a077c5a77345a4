import { startProxy } from '@browser-stream/daemon';
import { EXTENSIONS } from '@browser-stream/protocol';
import fc from 'fast-check';
import { describe, expect, it, onTestFinished } from 'vitest';
import { activeTab, watch } from '../support/fixtures.ts';
import { fuzzedMessages, fuzzedQueries } from '../support/fuzz.ts';
import {
  bystander,
  daemon,
  EVERYTHING,
  expectServed,
  loadPage,
  repeat,
  roundTrip,
  site,
  TOLD,
  useProbedDaemon,
} from '../support/rigs/faults.ts';

useProbedDaemon();

describe('fuzzing', () => {
  it('with URL settings gets every viewer its greeting and a picture', async () => {
    const greeted = fc.asyncProperty(fuzzedQueries, async (query) => {
      const viewer = await watch(daemon.url + query);
      await viewer.waitFor('status');
      const hello = viewer.last('hello');
      expect(viewer.messages[0].type).toBe(new URLSearchParams(query).has('ext') ? 'hello' : 'status');
      expect(EXTENSIONS).toEqual(expect.arrayContaining(hello?.ext ?? []));
      await viewer.waitFor(hello?.ext.includes('tiles.1') ? 'binary' : 'frame');
      await viewer.close();
    });
    await fc.assert(greeted, { seed: 11, numRuns: 60, endOnFailure: true });
    await expectServed();
  });

  it('with messages leaves each connection up and the daemon serving', async () => {
    const viewers = await Promise.all(repeat(3, () => watch(daemon.url + EVERYTHING)));
    const messages = fc.sample(fuzzedMessages(site.url), { seed: 11, numRuns: 1500 });
    while (messages.length) {
      messages.splice(0, 30).forEach((message, index) => viewers[index % viewers.length].socket.send(message));
      await Promise.all(viewers.map(roundTrip));
    }
    for (const viewer of viewers) viewer.send({ type: 'control_action', action: 'release' });
    await Promise.all(viewers.map((viewer) => roundTrip(viewer).then(() => viewer.close())));
    // A fuzzed Back or Reload may still be on its way to this tab, so the check is made in the one that replaces it.
    const { tabId } = activeTab(bystander);
    bystander.send({ type: 'tab', action: 'open' });
    await bystander.next('tabs', ({ tabs }) => tabs.length === 2);
    bystander.send({ type: 'tab', action: 'close', tabId });
    await expect.poll(() => bystander.last('tabs').tabs).toHaveLength(1);
    await loadPage(bystander);
    await expect.poll(() => bystander.last('frame').metadata).toMatchObject({ deviceWidth: 640, deviceHeight: 480 });
    await expectServed();
  });

  it('with a deeply nested field harms neither the daemon nor a proxy before it', async () => {
    const proxy = await startProxy(daemon.url);
    onTestFinished(proxy.close);
    for (const url of [daemon.url, proxy.url]) {
      const viewer = await watch(url + TOLD);
      viewer.send(`{"type":"ack","seq":0,"nested":${'['.repeat(100_000)}${']'.repeat(100_000)}}`);
      await roundTrip(viewer);
      await viewer.waitFor('frame');
      await expectServed(viewer);
    }
  });
});
