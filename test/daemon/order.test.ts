import { expect, test } from 'vitest';
import { activeTab } from '../support/fixtures.ts';
import { agentOpens, CURRENT, first, join, pageRuns, routes, show } from '../support/rigs/tabs.ts';
import { showing, site, tabCount, useTabs } from '../support/rigs/tabs.ts';

const busyFor = (ms) => `for (const until = performance.now() + ${ms}; performance.now() < until; );`;
const nextDialog = async (viewer, after = 0) =>
  (await viewer.waitFor('prompt', ({ prompt }) => prompt?.id > after)).prompt;

useTabs();

test('a code that is pasted during a long task reaches the paste handler', async () => {
  await show(
    `<input maxlength="1" autofocus onpaste="window.pasted = event.clipboardData.getData('text'); return false">`,
  );
  const viewer = await join();
  await pageRuns(first, `console.log('busy'); ${busyFor(900)}`);
  await viewer.waitFor('console');
  viewer.send({ type: 'input_text', action: 'paste', text: '123456' });
  await expect.poll(() => first.evaluate('window.pasted')).toBe('123456');
});

test('Enter waits for a slow paste handler', async () => {
  await show(`<form onsubmit="window.sent = this.code.value; return false">
    <input name="code" autofocus onpaste="${busyFor(2500)}"></form>`);
  const viewer = await join();
  viewer.send({ type: 'input_text', action: 'paste', text: '123456' });
  viewer.press('Enter');
  await expect.poll(() => first.evaluate('window.sent')).toBe('123456');
});

test('a tab that has just begun to navigate closes', async () => {
  const viewer = await join();
  for (const delay of [0, 5, 10, 20, 30, 45]) {
    await agentOpens('blue');
    await expect.poll(() => viewer.idOf('blue')).toBeDefined();
    const tabId = viewer.idOf('blue');
    viewer.send({ type: 'watch', mode: 'chosen', tabId });
    viewer.send({ type: 'navigate', url: `${site.url}/lime` });
    setTimeout(() => viewer.send({ type: 'tab', action: 'close', tabId }), delay);
    await tabCount(viewer, 1);
  }
});

test('the last tab stays, alone, when its warning is cancelled', async () => {
  await show('<script>onbeforeunload = (event) => event.preventDefault()</script>');
  const viewer = await join();
  viewer.click(10, 10);
  viewer.send({ type: 'tab', action: 'close', tabId: activeTab(viewer).tabId });
  const { id } = await nextDialog(viewer);
  viewer.send({ type: 'prompt_answer', id, accept: false });
  await tabCount(viewer, 1);
  await showing(viewer, 'red');
});

test('an address leads out of an endless loop of dialogs', async () => {
  const viewer = await join();
  await pageRuns(first, 'for (;;) alert(1)');
  const { id } = await nextDialog(viewer);
  viewer.send({ type: 'navigate', url: `${site.url}/blue` });
  viewer.send({ type: 'prompt_answer', id, accept: true });
  await showing(viewer, 'blue');
  expect(viewer.last('prompt').prompt).toBeNull();
});

test('repeated dialogs can be silenced, until the page is left', async () => {
  routes['/asks'] = '<script>alert("again")</script>';
  const viewer = await join(CURRENT);
  await pageRuns(first, 'window.answers = [1, 2, 3, 4].map((count) => confirm(count))');
  const one = await nextDialog(viewer);
  viewer.send({ type: 'prompt_answer', id: one.id, accept: true });
  const two = await nextDialog(viewer, one.id);
  expect([one.repeated, two.repeated]).toEqual([undefined, true]);
  viewer.send({ type: 'prompt_answer', id: two.id, accept: false, silence: true });
  await expect.poll(() => first.evaluate('window.answers')).toEqual([true, false, false, false]);
  viewer.send({ type: 'navigate', url: `${site.url}/asks` });
  expect(await nextDialog(viewer, two.id)).toMatchObject({ message: 'again' });
});
