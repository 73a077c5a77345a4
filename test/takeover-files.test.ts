import { createHash, randomBytes } from 'node:crypto';
import { mkdtempSync, readdirSync, readFileSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { findBrowser, startDaemon, streamPage } from '@browser-stream/daemon';
import { chromium } from 'playwright-core';
import { afterAll, beforeAll, beforeEach, describe, expect, onTestFinished, test, vi } from 'vitest';
import { connectAgent, freePort, quietPeriod, watch } from './fixtures.ts';
import { startSite } from './support/site.ts';
import { startViewerBrowser } from './support/viewer.ts';

const LIMIT = 2 ** 20;
const REPORT = randomBytes(200_000);
const LINK = { x: 100, y: 20 };
const sha256 = (bytes) => createHash('sha256').update(bytes).digest('hex');
const fileOf = (name, size = 1000) => ({ name, mimeType: 'application/octet-stream', buffer: randomBytes(size) });
const summaryOf = ({ name, buffer }) => [name, sha256(buffer)];

const FORM = `<!doctype html><title>Form</title>
  <input id="one" type="file" accept=".png"><input id="many" type="file" multiple><button>Detached</button>
  <script>
    const hex = (bytes) => [...new Uint8Array(bytes)].map((byte) => byte.toString(16).padStart(2, '0')).join('');
    const summarise = async (file) => [file.name, hex(await crypto.subtle.digest('SHA-256', await file.arrayBuffer()))];
    const read = async ({ target }) => (window.received = await Promise.all([...target.files].map(summarise)));
    addEventListener('change', read);
    addEventListener('cancel', () => (window.received = 'cancel'));
    document.querySelector('button').onclick = () =>
      Object.assign(document.createElement('input'), { type: 'file', onchange: read }).click();
  </script>`;

let site, viewers, temporary;

beforeAll(async () => {
  site = await startSite({
    '/form': FORM,
    '/framed': (_, response) =>
      response
        .writeHead(200, { 'Content-Type': 'text/html' })
        .end(`<iframe width="900" src="${site.url.replace('127.0.0.1', 'localhost')}/form"></iframe>`),
    '/link': `<body style="margin:0"><a style="display:block;height:100px">Download</a>
      <script>document.querySelector('a').href = '/file' + location.search</script>`,
    '/file': (request, response) => {
      const query = new URL(request.url, site.url).searchParams;
      const name = encodeURIComponent(query.get('name') ?? 'report.bin');
      response.writeHead(200, { 'Content-Disposition': `attachment; filename*=UTF-8''${name}` });
      if (query.has('endless')) response.write(Buffer.alloc(LIMIT * 2));
      else response.end(REPORT);
    },
  });
  viewers = await startViewerBrowser();
  temporary = mkdtempSync(join(tmpdir(), 'files-'));
});
afterAll(async () => {
  await Promise.all([viewers?.close(), site?.close()]);
  rmSync(temporary, { recursive: true, force: true });
});

/** The files in the daemon's `uploads` or `downloads` folder. */
function stored(kind) {
  const scratch = readdirSync(temporary).find((name) => name.startsWith('browser-stream-'));
  try {
    const entries = readdirSync(join(temporary, scratch, kind), { recursive: true, withFileTypes: true });
    return entries.filter((entry) => entry.isFile()).map((entry) => entry.name);
  } catch (error) {
    if (error.code === 'ENOENT') return [];
    throw error;
  }
}

async function openViewer(stream, options) {
  const viewer = await viewers.open(stream.url, options);
  onTestFinished(viewer.close);
  return viewer;
}

const offerIn = (viewer) => viewer.page.locator('[part=download]');

async function save(viewer) {
  const [download] = await Promise.all([
    viewer.page.waitForEvent('download'),
    offerIn(viewer).getByRole('link').click(),
  ]);
  return [download.suggestedFilename(), sha256(readFileSync(await download.path()))];
}

describe('a launched browser', () => {
  let daemon, viewer;

  beforeAll(async () => {
    vi.stubEnv('TMPDIR', temporary);
    daemon = await startDaemon({ url: `${site.url}/link`, maxFileBytes: LIMIT }).finally(vi.unstubAllEnvs);
    viewer = await viewers.open(daemon.url);
  });
  afterAll(async () => {
    await viewer?.close();
    await daemon?.close();
  });

  describe('downloads with no agent', () => {
    const start = (query) =>
      viewer.page.evaluate((url) => window.stream.client.send({ type: 'navigate', url }), `${site.url}/file?${query}`);

    test('the person saves the file, whose address works once and whose copy is then removed', async () => {
      await viewer.click(LINK);
      const url = await offerIn(viewer).getByRole('link').getAttribute('href');
      expect(stored('downloads')).toHaveLength(1);
      expect(await save(viewer)).toEqual(['report.bin', sha256(REPORT)]);
      expect((await fetch(url)).status).toBe(404);
      await expect.poll(() => stored('downloads')).toEqual([]);
      await offerIn(viewer).waitFor({ state: 'detached' });
    });

    test('a late joiner is offered it, and the offer goes for everyone once it is saved', async () => {
      await viewer.click(LINK);
      await offerIn(viewer).getByRole('link').waitFor();
      expect(await save(await openViewer(daemon))).toEqual(['report.bin', sha256(REPORT)]);
      await offerIn(viewer).waitFor({ state: 'detached' });
    });

    test('a hostile name stays a name', async () => {
      await start(`name=${encodeURIComponent('../../<img src=x>&amp;"ü.html')}`);
      const response = await fetch(await offerIn(viewer).getByRole('link').getAttribute('href'));
      expect(response.headers.get('content-type')).toBe('application/octet-stream');
      expect(response.headers.get('content-disposition')).toMatch(/^attachment; [^/<]+&amp;[^/<]+$/);
      await response.arrayBuffer();
      await offerIn(viewer).waitFor({ state: 'detached' });
    });

    test('long names are cut in the middle, and a full tray scrolls', async () => {
      const small = await openViewer(daemon, { style: 'width:360px;height:100px' });
      for (const count of [1, 2]) {
        await start(`name=${'long'.repeat(40)}.pdf`);
        await expect.poll(() => offerIn(small).getByRole('link').count()).toBe(count);
      }
      expect(await offerIn(small).first().locator('bdi').textContent()).toMatch(/^(long){6}….{10}\.pdf$/);
      for (const left of [1, 0]) {
        await offerIn(small).getByRole('link').first().click();
        await expect.poll(() => offerIn(viewer).count()).toBe(left);
      }
    });

    test('one over the limit is stopped and explained', async () => {
      await start('endless');
      await offerIn(viewer).getByText('over the limit of 1 MB').waitFor();
      expect(await offerIn(viewer).getByRole('link').count()).toBe(0);
      await expect.poll(() => stored('downloads')).toEqual([]);
      await offerIn(viewer).getByRole('button', { name: 'Dismiss' }).click();
    });
  });

  describe('uploads', () => {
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

  test('a Playwright agent keeps its own download, and downloads go on after it leaves', async () => {
    const agent = await connectAgent(daemon.cdpUrl(), {});
    onTestFinished(agent.close);
    await agent.page.goto(`${site.url}/link`);
    const [download] = await Promise.all([agent.page.waitForEvent('download'), agent.page.click('a')]);
    expect(await save(viewer)).toEqual(['report.bin', sha256(REPORT)]);
    await offerIn(viewer).waitFor({ state: 'detached' });
    expect(sha256(readFileSync(await download.path()))).toBe(sha256(REPORT));

    await agent.close();
    await viewer.click(LINK);
    expect(await save(viewer)).toEqual(['report.bin', sha256(REPORT)]);
    await expect.poll(() => stored('downloads')).toEqual([]);
  });
});

describe("someone else's browser", () => {
  let port, owner, page;

  beforeAll(async () => {
    port = await freePort();
    owner = await chromium.launch({ executablePath: findBrowser(), args: [`--remote-debugging-port=${port}`] });
    page = await owner.newPage();
  });
  afterAll(() => owner?.close());

  async function view(starting) {
    const stream = await starting;
    onTestFinished(stream.close);
    return openViewer(stream);
  }

  test("the agent's own chooser works, and opens no picker for someone who is watching", async () => {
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

  test('streamPage offers a download, and leaves the file to its owner', async () => {
    await page.goto(`${site.url}/link`);
    const viewer = await view(streamPage(page));
    const [download] = await Promise.all([page.waitForEvent('download'), viewer.click(LINK)]);
    expect(await save(viewer)).toEqual(['report.bin', sha256(REPORT)]);
    expect(sha256(readFileSync(await download.path()))).toBe(sha256(REPORT));
  });

  test("attached, the viewer is told and the owner's download is untouched", async () => {
    await page.goto(`${site.url}/link`);
    const viewer = await view(startDaemon({ cdp: String(port) }));
    const [download] = await Promise.all([page.waitForEvent('download'), viewer.click(LINK)]);
    await offerIn(viewer).getByText('saved by the remote browser').waitFor();
    expect(await offerIn(viewer).getByRole('link').count()).toBe(0);
    expect(sha256(readFileSync(await download.path()))).toBe(sha256(REPORT));
  });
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
