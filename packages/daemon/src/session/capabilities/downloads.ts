import { rm, stat } from 'node:fs/promises';
import type { ServerMessages } from '@browser-stream/protocol';
import sanitize from 'sanitize-filename';
import type { DownloadProgress } from '../../browser/tabs/downloads.js';
import { Refusal, unlessMissing } from '../../errors.js';
import { describeLimit, LIMITS } from '../../limits.js';
import type { SessionContext } from '../context.js';
import type { Viewer } from '../viewer.js';

type Message = ServerMessages['download'];

interface Offer {
  message: Message;
  file?: DownloadProgress['file'];
  revoke?(): void;
  expiry?: NodeJS.Timeout;
}

/** Offers what the page downloads to the viewers that have control. */
export class DownloadOffers {
  readonly #offers = new Map<string, Offer>();
  #count = 0;

  constructor(
    private readonly context: SessionContext,
    private readonly viewers: ReadonlySet<Viewer>,
    /** Whether a download that starts now is the viewers' business. */
    private readonly isWanted: () => boolean,
  ) {
    const { downloads, supervisor } = context.browser;
    downloads.on('progress', (progress) => this.#follow(progress));
    supervisor.on('lost', () => {
      for (const [guid, { message }] of this.#offers) if (message.state === 'receiving') this.#remove(guid);
    });
  }

  greet(viewer: Viewer): void {
    for (const { message } of this.#offers.values()) viewer.send(message, `download ${message.id}`);
  }

  async #follow({ guid, name, file, failure, ...progress }: DownloadProgress): Promise<void> {
    if (name !== undefined && this.isWanted()) this.#add(guid, name);
    const size = file && (await stat(file.path).catch(unlessMissing))?.size;
    const offer = this.#offers.get(guid);
    if (offer?.message.state !== 'receiving') return this.#deleteFile(file);
    const { maxFileBytes } = this.context.settings;
    const { bytes = size ?? 0, totalBytes = bytes } = progress;
    const reason = Math.max(bytes, totalBytes) > maxFileBytes ? `It is over ${describeLimit(maxFileBytes)}.` : failure;
    if (reason) {
      this.#deleteFile(file);
      this.#update(offer, { state: 'failed', reason });
    } else if (file) {
      Object.assign(offer, { file, message: { ...offer.message, bytes, totalBytes } });
      this.#makeReady(guid, offer, file.path);
    } else {
      return this.#update(offer, { bytes, totalBytes });
    }
    offer.expiry = setTimeout(() => this.#remove(guid), LIMITS.downloadKeptMs).unref();
  }

  #add(guid: string, suggestedName: string): void {
    if (this.#offers.size >= LIMITS.keptFiles) this.#remove([...this.#offers.keys()][0]);
    const name = sanitize(suggestedName, { replacement: '_' }) || 'download';
    this.#offers.set(guid, {
      message: { type: 'download', id: ++this.#count, name, state: 'receiving', bytes: 0, totalBytes: 0 },
    });
  }

  #makeReady(guid: string, offer: Offer, path: string): void {
    const { url, revoke } = this.context.transfers.offerDownload(
      { path, name: offer.message.name },
      async (sending) => {
        try {
          await sending;
          this.#remove(guid);
        } catch (error) {
          // A transfer that was cut short gets a new address.
          if (error instanceof Refusal) this.#remove(guid);
          else if (this.#offers.has(guid)) this.#makeReady(guid, offer, path);
          throw error;
        }
      },
    );
    offer.revoke = revoke;
    this.#update(offer, { state: 'ready', url });
  }

  #update(offer: Offer, change: Partial<Message>): void {
    offer.message = { ...offer.message, ...change };
    const state = change.state === 'gone' ? undefined : `download ${offer.message.id}`;
    for (const viewer of this.viewers) viewer.send(offer.message, state);
  }

  #remove(guid: string): void {
    const offer = this.#offers.get(guid);
    if (!offer) return;
    this.#offers.delete(guid);
    clearTimeout(offer.expiry);
    offer.revoke?.();
    this.#deleteFile(offer.file);
    this.#update(offer, { state: 'gone', url: undefined });
  }

  #deleteFile(file: Offer['file']): void {
    if (file?.isOurs) rm(file.path, { force: true }).catch(this.context.log.unexpected('removing a download'));
  }
}
