import { randomUUID } from 'node:crypto';
import { createWriteStream } from 'node:fs';
import { mkdir } from 'node:fs/promises';
import type { IncomingMessage } from 'node:http';
import { dirname, join } from 'node:path';
import { pipeline } from 'node:stream/promises';
import type { ClientMessages } from '@browser-stream/protocol';
import sanitize from 'sanitize-filename';
import type { RemoteBrowser } from '../../browser/remote-browser.js';
import { describeError, ignore } from '../../errors.js';
import { LIMITS } from '../../limits.js';
import { removeFolder } from '../../scratch.js';
import { Refusal } from '../access.js';
import type { Capability } from '../hub.js';
import { describeLimit, type Transfers } from '../transfers.js';
import type { Viewer } from '../viewer.js';

interface Upload {
  promptId: number;
  tabId: string;
  bytes: number;
  /** The page has been given its files. */
  delivered: boolean;
  discard(): void;
}

async function save(request: IncomingMessage, path: string, size: number, signal: AbortSignal): Promise<void> {
  // Node holds a body to its stated length, so this is all the counting that is needed.
  if (Number(request.headers['content-length']) !== size)
    throw new Refusal(413, `This address takes exactly ${size} bytes, with a Content-Length.`);
  await mkdir(dirname(path), { recursive: true });
  await pipeline(request, createWriteStream(path), { signal });
}

/** Takes a person's files over HTTP and gives them to the page's file chooser. */
export function uploads(
  { prompts, tabs }: RemoteBrowser,
  transfers: Transfers,
  scratch: string,
  maxBytes: number,
): Capability {
  const all = new Set<Upload>();
  const discard = (matches: (upload: Upload) => boolean): void =>
    [...all].filter(matches).forEach((upload) => upload.discard());
  prompts.on('change', () => discard(({ delivered, promptId }) => !delivered && !prompts.find(promptId)));
  // The browser reads a file only when the page does, so it has to last as long as the document.
  tabs.on('navigated', (tab, newDocument) => newDocument && discard(({ tabId }) => tabId === tab.id));
  tabs.on('removed', (tab) => discard(({ tabId }) => tabId === tab.id));

  const begin = ({ id, files }: ClientMessages['upload'], viewer: Viewer): void => {
    const { prompt, tab, setFiles } = prompts.find(id) ?? {};
    if (prompt?.kind !== 'file' || !tab || !setFiles) throw new Error('The page is no longer asking for a file.');
    const most = prompt.multiple ? LIMITS.filesPerUpload : 1;
    if (!files.length || files.length > most)
      throw new Error(most === 1 ? 'Choose one file.' : `Choose from 1 to ${most} files.`);
    const sizes = files.map(({ size }) => size);
    const bytes = sizes.reduce((total, size) => total + size);
    if (bytes > maxBytes) throw new Error(`That is over ${describeLimit(maxBytes)}. Choose something smaller.`);
    discard(({ promptId }) => promptId === id);
    if ([...all].reduce((total, kept) => total + kept.bytes, bytes) > maxBytes * LIMITS.keptFiles)
      throw new Error('The open pages hold too many uploads. Submit or reload one first.');

    const folder = join(scratch, 'uploads', randomUUID());
    const paths = files.map(({ name }, index) =>
      join(folder, String(index), sanitize(name, { replacement: '_' }) || 'file'),
    );
    const abort = new AbortController();
    let missing = files.length;
    const offers = paths.map((path, index) =>
      transfers.offer('PUT', async (request, response) => {
        try {
          await save(request, path, sizes[index], abort.signal);
          if (--missing === 0) {
            upload.delivered = true;
            await setFiles(paths, sizes);
          }
          response.writeHead(204).end();
        } catch (error) {
          upload.discard();
          // A system error would name a path on this machine.
          throw error instanceof Refusal
            ? error
            : new Refusal(
                500,
                (error as NodeJS.ErrnoException).code ? 'The file could not be stored.' : describeError(error),
              );
        }
      }),
    );
    const upload: Upload = {
      promptId: id,
      tabId: tab.id,
      bytes,
      delivered: false,
      discard() {
        all.delete(upload);
        abort.abort();
        offers.forEach((offer) => offer.revoke());
        removeFolder(folder).catch(ignore);
      },
    };
    all.add(upload);
    viewer.send({ type: 'upload_urls', id, urls: offers.map(({ url }) => url) }, 'upload_urls');
  };
  return { grants: ['files.1'], on: { upload: begin } };
}
