import { open, rm, stat } from 'node:fs/promises';
import type { ServerResponse } from 'node:http';
import { pipeline } from 'node:stream/promises';
import type { ServerMessages } from '@browser-stream/protocol';
import contentDisposition from 'content-disposition';
import sanitize from 'sanitize-filename';
import type { DownloadProgress } from '../../browser/downloads.js';
import type { RemoteBrowser } from '../../browser/remote-browser.js';
import { ignore } from '../../errors.js';
import { LIMITS } from '../../limits.js';
import { Refusal } from '../access.js';
import type { Capability, Hub } from '../hub.js';
import { describeLimit, type Transfers } from '../transfers.js';

type Message = ServerMessages['download'];

interface Offer {
  message: Message;
  byPerson: boolean;
  file?: DownloadProgress['file'];
  revoke?(): void;
  expiry?: NodeJS.Timeout;
}

async function sendFile(path: string, name: string, response: ServerResponse): Promise<void> {
  const file = await open(path).catch(() => Promise.reject(new Refusal(410, 'The file has been removed.')));
  const { size } = await file.stat();
  // Never a type that a browser would show, since this origin may be trusted.
  response.writeHead(200, {
    'Content-Type': 'application/octet-stream',
    'Content-Length': size,
    'Content-Disposition': contentDisposition(name),
  });
  await pipeline(file.createReadStream(), response);
}

/** Offers what the page downloads to the viewers that have control. */
export function downloads(hub: Hub, browser: RemoteBrowser, transfers: Transfers, maxBytes: number): Capability {
  const offers = new Map<string, Offer>();
  let count = 0;

  const update = (offer: Offer, change: Partial<Message>): void => {
    offer.message = { ...offer.message, ...change };
    hub.broadcast(offer.message, change.state === 'gone' ? undefined : `download ${offer.message.id}`);
  };
  const dispose = ({ file }: Pick<Offer, 'file'>): unknown =>
    file?.isOurs && rm(file.path, { force: true }).catch(ignore);
  const remove = (guid: string): void => {
    const offer = offers.get(guid);
    if (!offer) return;
    offers.delete(guid);
    clearTimeout(offer.expiry);
    offer.revoke?.();
    dispose(offer);
    update(offer, { state: 'gone', url: undefined });
  };
  const makeReady = (guid: string, offer: Offer, path: string): void => {
    const { url, revoke } = transfers.offer('GET', async (_request, response) => {
      try {
        await sendFile(path, offer.message.name, response);
        remove(guid);
      } catch (error) {
        // A transfer that was cut short gets a new address.
        if (error instanceof Refusal) remove(guid);
        else if (offers.has(guid)) makeReady(guid, offer, path);
        throw error;
      }
    });
    offer.revoke = revoke;
    update(offer, { state: 'ready', url });
  };

  const follow = async ({ guid, name, file, failure, ...progress }: DownloadProgress): Promise<void> => {
    if (name !== undefined) {
      if (offers.size >= LIMITS.keptFiles) remove([...offers.keys()][0]);
      const message: Message = {
        type: 'download',
        id: ++count,
        name: sanitize(name, { replacement: '_' }) || 'download',
        state: 'receiving',
        bytes: 0,
        totalBytes: 0,
      };
      offers.set(guid, { message, byPerson: browser.presence.active });
    }
    const size = file && (await stat(file.path).catch(ignore))?.size;
    const offer = offers.get(guid);
    if (offer?.message.state !== 'receiving') return void dispose({ file });
    const { bytes = size ?? 0, totalBytes = bytes } = progress;
    const tooLarge = Math.max(bytes, totalBytes) > maxBytes;
    const reason = tooLarge ? `It is over ${describeLimit(maxBytes)}.` : failure;
    if (reason) {
      if (tooLarge && offer.byPerson) browser.downloads.cancel(guid);
      dispose({ file });
      update(offer, { state: 'failed', reason });
    } else if (file) {
      Object.assign(offer, { file, message: { ...offer.message, bytes, totalBytes } });
      makeReady(guid, offer, file.path);
    } else {
      return update(offer, { bytes, totalBytes });
    }
    offer.expiry = setTimeout(() => remove(guid), LIMITS.downloadKeptMs).unref();
  };
  browser.downloads.on('progress', (progress) => void follow(progress));
  browser.supervisor.on('lost', () =>
    offers.forEach(({ message }, guid) => message.state === 'receiving' && remove(guid)),
  );

  return { join: (viewer) => offers.forEach(({ message }) => viewer.send(message, `download ${message.id}`)) };
}
