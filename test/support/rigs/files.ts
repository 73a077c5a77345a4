import { randomBytes } from 'node:crypto';
import { mkdtempSync, readdirSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { startDaemon } from '@browser-stream/daemon';
import { afterAll, beforeAll, onTestFinished, vi } from 'vitest';
import { startSite } from '../site.ts';
import { startViewerBrowser } from '../viewer.ts';

export const LIMIT = 2 ** 20;
export const REPORT = randomBytes(200_000);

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

export let site, viewers, daemon, viewer;
let temporary;

export function useSiteAndViewers() {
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
}

/** A launched daemon whose files `stored` can list, and a `viewer` of it. */
export function useDaemon() {
  beforeAll(async () => {
    vi.stubEnv('TMPDIR', temporary);
    daemon = await startDaemon({ url: `${site.url}/link`, maxFileBytes: LIMIT }).finally(vi.unstubAllEnvs);
    viewer = await viewers.open(daemon.url);
  });
  afterAll(async () => {
    await viewer?.close();
    await daemon?.close();
  });
}

/** The files in the daemon's `uploads` or `downloads` folder. */
export function stored(kind) {
  const scratch = readdirSync(temporary).find((name) => name.startsWith('browser-stream-'));
  try {
    const entries = readdirSync(join(temporary, scratch, kind), { recursive: true, withFileTypes: true });
    return entries.filter((entry) => entry.isFile()).map((entry) => entry.name);
  } catch (error) {
    if (error.code === 'ENOENT') return [];
    throw error;
  }
}

export async function openViewer(stream, options) {
  const viewer = await viewers.open(stream.url, options);
  onTestFinished(viewer.close);
  return viewer;
}

export async function view(starting) {
  const stream = await starting;
  onTestFinished(stream.close);
  return openViewer(stream);
}
