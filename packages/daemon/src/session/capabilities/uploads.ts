import { randomUUID } from 'node:crypto';
import { join } from 'node:path';
import type { ClientMessages } from '@browser-stream/protocol';
import sanitize from 'sanitize-filename';
import type { Tab } from '../../browser/tabs/tab.js';
import { describeError, Problem, Refusal } from '../../errors.js';
import { describeLimit, LIMITS } from '../../limits.js';
import { removeFolder } from '../../scratch.js';
import type { SessionContext } from '../context.js';
import type { Viewer } from '../viewer.js';

interface Upload {
  promptId: number;
  tab: Tab;
  bytes: number;
  /** The page has been given its files. */
  delivered: boolean;
  discard(): void;
}

/** Takes a person's files over HTTP and gives them to the page's file chooser. */
export class Uploads {
  readonly #all = new Set<Upload>();

  constructor(private readonly context: SessionContext) {
    context.browser.tabs.on('added', (tab) => {
      const inTab = (upload: Upload): boolean => upload.tab === tab;
      tab.prompts.on('change', () =>
        this.#discard((upload) => inTab(upload) && !upload.delivered && !tab.prompts.find(upload.promptId)),
      );
      // The browser reads a file only when the page does, so it has to last as long as the document.
      tab.on('navigated', (newDocument) => newDocument && this.#discard(inTab));
      tab.on('closed', () => this.#discard(inTab));
    });
  }

  begin(viewer: Viewer, { id, files }: ClientMessages['upload']): void {
    const { browser, transfers, settings, log } = this.context;
    const tab = browser.tabs.all.find(({ prompts }) => prompts.find(id));
    const { prompt, setFiles } = tab?.prompts.find(id) ?? {};
    if (prompt?.kind !== 'file' || !tab || !setFiles) throw new Problem('The page is no longer asking for a file.');
    const sizes = files.map(({ size }) => size);
    this.#discard(({ promptId }) => promptId === id);
    const bytes = this.#checkLimits(sizes, prompt.multiple ? LIMITS.filesPerUpload : 1);
    tab.presence.touch();

    const folder = join(settings.scratch, 'uploads', randomUUID());
    const paths = files.map(({ name }, index) =>
      join(folder, String(index), sanitize(name, { replacement: '_' }) || 'file'),
    );
    const abort = new AbortController();
    let missing = files.length;
    const follow = async (saving: Promise<void>): Promise<void> => {
      try {
        await saving;
        if (--missing > 0) return;
        upload.delivered = true;
        await setFiles(paths, sizes);
      } catch (error) {
        upload.discard();
        throw this.#toRefusal(error);
      }
    };
    const addresses = paths.map((path, index) =>
      transfers.expectUpload({ path, size: sizes[index], signal: abort.signal }, follow),
    );
    const upload: Upload = {
      promptId: id,
      tab,
      bytes,
      delivered: false,
      discard: log.guard('discarding an upload', () => {
        this.#all.delete(upload);
        abort.abort();
        for (const address of addresses) address.revoke();
        return removeFolder(folder, log);
      }),
    };
    this.#all.add(upload);
    viewer.send({ type: 'upload_urls', id, urls: addresses.map(({ url }) => url) }, 'upload_urls');
  }

  /** Returns the files' total size. */
  #checkLimits(sizes: number[], most: number): number {
    const { maxFileBytes } = this.context.settings;
    if (!sizes.length || sizes.length > most)
      throw new Problem(most === 1 ? 'Choose one file.' : `Choose from 1 to ${most} files.`);
    const bytes = sizes.reduce((total, size) => total + size);
    if (bytes > maxFileBytes)
      throw new Problem(`That is over ${describeLimit(maxFileBytes)}. Choose something smaller.`);
    if ([...this.#all].reduce((total, kept) => total + kept.bytes, bytes) > maxFileBytes * LIMITS.keptFiles)
      throw new Problem('The open pages hold too many uploads. Submit or close one first.');
    return bytes;
  }

  #toRefusal(error: unknown): Refusal {
    if (error instanceof Refusal) return error;
    const { code } = error as NodeJS.ErrnoException;
    // A system error's own message would name a path on this machine.
    return new Refusal(500, code ? `The file could not be stored (${code}).` : describeError(error));
  }

  #discard(matches: (upload: Upload) => boolean): void {
    for (const upload of [...this.#all].filter(matches)) upload.discard();
  }
}
