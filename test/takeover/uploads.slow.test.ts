import { randomBytes } from 'node:crypto';
import { join } from 'node:path';
import { startDaemon, streamPage } from '@browser-stream/daemon';
import { afterAll, beforeAll, beforeEach, describe, expect, onTestFinished, test, vi } from 'vitest';
import { connectAgent, forThisTest, quietPeriod, sha256, watch } from '../support/fixtures.ts';
import {
  daemon,
  dropOn,
  LIMIT,
  localFolder,
  site,
  stored,
  useDaemon,
  useSiteAndViewers,
  view,
  viewer,
  viewers,
} from '../support/rigs/files.ts';
import { behindAnotherDisk } from '../support/rigs/other-disk.ts';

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

  test("the person's own picker opens, and the address works once", async () => {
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

  const FOLDER = [fileOf('Фото/a.txt'), fileOf('Фото/inner/b.txt')];
  const sortedReceived = () => expect.poll(() => page.evaluate('window.received?.sort()'));

  test('a chosen folder keeps its layout', async () => {
    const chooser = await pick(page.locator('#folder'));
    await prompt().getByText('asks for a folder').waitFor();
    await chooser.setFiles(join(localFolder(FOLDER), 'Фото'));
    await sortedReceived().toEqual(FOLDER.map(summaryOf));
  });

  test("a folder's paths cannot lead outside it", async () => {
    const raw = await watch(`${daemon.url}?ext=prompts.1,files.1,notices.1`);
    await pick(page.locator('#folder'));
    const { id } = (await raw.waitFor('prompt', ({ prompt }) => prompt)).prompt;
    raw.send({ type: 'upload', id, files: [{ name: 'x', size: 1 }] });
    expect((await raw.waitFor('notice')).message).toContain('asks for a folder');
    raw.send({ type: 'upload', id, files: [{ name: 'x', size: 1, path: '../../x' }] });
    const [url] = (await raw.waitFor('upload_urls')).urls;
    await fetch(new URL(url, daemon.url.replace('ws', 'http')), { method: 'PUT', body: 'x' });
    await received().toEqual([['_/_/x', sha256('x')]]);
  });

  test('a file is still sent after leaving its page and going back', async () => {
    await page.goto(`${site.url}/send`);
    await (await pick(page.locator('input'))).setFiles({ ...fileOf('kept.txt'), buffer: Buffer.from('still here') });
    await prompt().waitFor({ state: 'detached' });
    await page.goto(`${site.url}/link`);
    await page.goBack();
    await page.getByText('Send').click();
    await page.getByText('still here').waitFor();
  });

  test("the files of pages that were left make room for new ones, and a tab's go when it closes", async () => {
    const popup = await agent.context.newPage();
    const raw = await watch(`${daemon.url}?ext=files.1,files.2`);
    for (let id = 1; id <= 11; id++) {
      await popup.goto(`${site.url}/form?${id}`);
      const arrival = await raw.waitFor('url', ({ url }) => url.endsWith(`?${id}`));
      // A drop goes to the tab whose picture the viewer has, so a frame of the tab before will not do.
      await raw.waitFor('frame', undefined, raw.messages.indexOf(arrival));
      const { x, y } = await popup.locator('#zone').boundingBox();
      raw.send({ type: 'drop', id, x: x + 5, y: y + 5, files: [{ name: `${id}.big`, size: LIMIT }] });
      const [url] = (await raw.waitFor('upload_urls', (answer) => answer.id === id)).urls;
      await fetch(new URL(url, daemon.url.replace('ws', 'http')), { method: 'PUT', body: Buffer.alloc(LIMIT) });
      await popup.waitForFunction('window.received');
    }
    const big = () => stored('uploads').filter((name) => name.endsWith('.big'));
    await expect.poll(big).toHaveLength(10);
    expect(big()).not.toContain('1.big');
    await popup.close();
    await expect.poll(big).toEqual([]);
    await viewer.page.waitForFunction(`stream.client.url.endsWith('/form')`);
  });

  describe('a dropped file', () => {
    const file = fileOf('März.txt');
    const path = () => join(localFolder([file]), file.name);

    test.each(['#zone', '#one'])('reaches %s', async (selector) => {
      await dropOn(viewer, page.locator(selector), path());
      await received().toEqual([summaryOf(file)]);
    });

    test('reaches a cross-site frame', async () => {
      await page.goto(`${site.url}/framed`);
      const frame = page.frames()[1];
      await viewer.page.waitForFunction(`stream.client.url.endsWith('/framed')`);
      await dropOn(viewer, frame.locator('#zone'), path());
      await received(frame).toEqual([summaryOf(file)]);
    });

    test('that nothing takes is explained, and opens in neither browser', async () => {
      await dropOn(viewer, page.locator('#plain'), path());
      await viewer.page.getByText('Nothing there takes these files').waitFor();
      expect([viewer.context.pages().length, agent.context.pages().length]).toEqual([1, 1]);
      expect(page.url()).toBe(`${site.url}/form`);
    });

    test('that is a folder is explained', async () => {
      await dropOn(viewer, page.locator('#zone'), localFolder([file]));
      await viewer.page.getByText('A folder cannot be dropped').waitFor();
    });
  });

  test('files and folders reach a browser that does not share our disk', async () => {
    const far = await view(startDaemon({ cdp: await behindAnotherDisk(daemon.cdpUrl()) }));
    far.page.on('filechooser', () => {});
    const choose = async (selector, files) => {
      const [chooser] = await Promise.all([far.page.waitForEvent('filechooser'), far.click(page.locator(selector))]);
      await chooser.setFiles(files);
    };
    const files = [fileOf('größe.png', LIMIT + 1), fileOf('empty', 0)];
    await choose('#many', files);
    await received().toEqual(files.map(summaryOf));
    expect(await page.evaluate('many.files[0].type')).toBe('image/png');
    await far.page.getByRole('dialog').waitFor({ state: 'detached' });
    await choose('#folder', join(localFolder(FOLDER), 'Фото'));
    await sortedReceived().toEqual(FOLDER.map(summaryOf));
  });

  test('a name that is a path stays a name', async () => {
    const file = fileOf('../../x');
    await (await pick(page.locator('#one'))).setFiles(file);
    await received().toEqual([['.._.._x', sha256(file.buffer)]]);
    await expect.poll(() => stored('uploads')).toContain('.._.._x');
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
