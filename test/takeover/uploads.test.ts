import { randomBytes } from 'node:crypto';
import { streamPage } from '@browser-stream/daemon';
import { afterAll, beforeAll, beforeEach, describe, expect, onTestFinished, test, vi } from 'vitest';
import { connectAgent, forThisTest, quietPeriod, sha256, watch } from '../support/fixtures.ts';
import {
  daemon,
  LIMIT,
  site,
  stored,
  useDaemon,
  useSiteAndViewers,
  view,
  viewer,
  viewers,
} from '../support/rigs/files.ts';

const fileOf = (name, size = 1000) => ({ name, mimeType: 'application/octet-stream', buffer: randomBytes(size) });
const summaryOf = ({ name, buffer }) => [name, sha256(buffer)];

useSiteAndViewers();

describe('uploads to a launched browser', () => {
  useDaemon();
  let agent, page;
  const prompt = () => viewer.page.getByRole('dialog');
  const received = (frame = page) => expect.poll(() => frame.evaluate('window.received'));
  const pick = async (target) =>
    (await Promise.all([viewer.page.waitForEvent('filechooser'), viewer.click(target)]))[0];

  beforeAll(async () => {
    agent = await connectAgent(daemon.cdpUrl());
    page = agent.page;
    // Playwright starts to intercept pickers a moment after its first listener, which a click could beat.
    viewer.page.on('filechooser', () => {});
  });
  beforeEach(async () => {
    await page.goto(`${site.url}/form`);
    await prompt().waitFor({ state: 'detached' });
  });
  afterAll(() => agent?.close());

  test("the person's own picker opens, the address works once, and the file lasts as long as the page", async () => {
    const chooser = await pick(page.locator('#one'));
    expect([chooser.isMultiple(), await chooser.element().getAttribute('accept')]).toEqual([false, '.png']);
    const file = fileOf('größe 1.png', LIMIT);
    const [request] = await Promise.all([
      viewer.page.waitForRequest((candidate) => candidate.method() === 'PUT'),
      chooser.setFiles(file),
    ]);
    await received().toEqual([summaryOf(file)]);
    await prompt().waitFor({ state: 'detached' });
    expect((await fetch(request.url(), { method: 'PUT', body: file.buffer })).status).toBe(404);
    expect(stored('uploads')).toEqual([file.name]);
    await page.reload();
    await expect.poll(() => stored('uploads')).toEqual([]);
  });

  test('many files, with an empty one and two of one name', async () => {
    const files = [fileOf('a.txt'), fileOf('a.txt'), fileOf('empty', 0)];
    await (await pick(page.locator('#many'))).setFiles(files);
    await received().toEqual(files.map(summaryOf));
  });

  test('an input that is not in the document', async () => {
    const file = fileOf('a.txt');
    await (await pick(page.getByText('Detached'))).setFiles(file);
    await received().toEqual([summaryOf(file)]);
  });

  test('an input in a cross-site frame', async () => {
    await page.goto(`${site.url}/framed`);
    const frame = page.frames()[1];
    const input = frame.locator('#one');
    // Input is routed to a frame in another process only once that frame has been drawn.
    await expect
      .poll(async () => {
        const [x, y] = await viewer.locate(input);
        await viewer.page.mouse.move(x + 1, y);
        await viewer.page.mouse.move(x, y);
        return input.evaluate((element) => element.matches(':hover'));
      })
      .toBe(true);
    const chooser = await pick(input);
    expect(await prompt().textContent()).toContain('http://localhost:');
    const file = fileOf('a.png');
    await chooser.setFiles(file);
    await received(frame).toEqual([summaryOf(file)]);
  });

  test.each([
    ['the prompt', () => prompt().getByRole('button', { name: 'Cancel' }).click()],
    ['the picker', (chooser) => chooser.element().dispatchEvent('cancel')],
  ])('cancelling %s tells the page', async (_, cancel) => {
    await cancel(await pick(page.locator('#one')));
    await received().toBe('cancel');
    await prompt().waitFor({ state: 'detached' });
  });

  test('a file over the limit is refused, and another can be chosen', async () => {
    await (await pick(page.locator('#one'))).setFiles(fileOf('large.png', LIMIT + 1));
    await prompt().getByRole('alert').getByText('over the limit of 1 MB').waitFor();
    const file = fileOf('small.png');
    await (await pickAgain()).setFiles(file);
    await received().toEqual([summaryOf(file)]);
  });

  async function pickAgain() {
    const choose = prompt().getByRole('button', { name: 'Choose file' });
    return (await Promise.all([viewer.page.waitForEvent('filechooser'), choose.click()]))[0];
  }

  test('a request for a folder is explained', async () => {
    await page.locator('#one').evaluate((input) => (input.webkitdirectory = true));
    await (await pick(page.locator('#one'))).setFiles(fileOf('a.png'));
    await prompt().getByRole('alert').getByText('asks for a folder').waitFor();
  });

  test('a name that is a path stays a name', async () => {
    const file = fileOf('../../x');
    await (await pick(page.locator('#one'))).setFiles(file);
    await received().toEqual([['.._.._x', sha256(file.buffer)]]);
    await expect.poll(() => stored('uploads')).toEqual(['.._.._x']);
  });

  test('the prompt goes when the agent sets the files', async () => {
    await pick(page.locator('#one'));
    const file = fileOf('agent.png');
    await page.locator('#one').setInputFiles(file);
    await prompt().waitFor({ state: 'detached' });
    await received().toEqual([summaryOf(file)]);
  });
});

test("the agent's own chooser works, and opens no picker for someone who is watching", async () => {
  const page = await forThisTest(viewers.browser.newPage());
  await page.goto(`${site.url}/form`);
  const viewer = await view(streamPage(page));
  const opened = vi.fn();
  viewer.page.on('filechooser', opened);
  const [chooser] = await Promise.all([page.waitForEvent('filechooser'), page.click('#one')]);
  await quietPeriod();
  expect(await viewer.page.getByRole('dialog').count()).toBe(0);
  const file = fileOf('agent.png');
  await chooser.setFiles(file);
  await expect.poll(() => page.evaluate('window.received')).toEqual([summaryOf(file)]);
  expect(opened).not.toHaveBeenCalled();
});

test("a person's first click opens a chooser on a page that is busy", async () => {
  const page = await viewers.browser.newPage();
  onTestFinished(() => page.close());
  await page.goto(`${site.url}/form`);
  const stream = await streamPage(page);
  onTestFinished(stream.close);
  const viewer = await watch(`${stream.url}?ext=prompts.1,files.1`);
  await viewer.waitFor('frame');
  const { x, y } = await page.locator('#one').boundingBox();
  await page.evaluate(() => {
    setTimeout(() => {
      console.log('busy');
      for (const until = performance.now() + 300; performance.now() < until;);
    });
  });
  await viewer.waitFor('console');
  viewer.click(x + 10, y + 10);
  expect((await viewer.waitFor('prompt', ({ prompt }) => prompt)).prompt).toMatchObject({ kind: 'file' });
});
