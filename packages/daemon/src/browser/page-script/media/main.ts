// The hidden page's whole script. The daemon calls it through `media`, and hears from it through `reportToDaemon`.
import { chrome, fromBase64, reportToDaemon } from './platform.js';
import { captureOf } from './tab-capture.js';
import { close, encode } from './video.js';

export interface MediaReport {
  targetId?: string;
  audible?: boolean;
  /** One packet of sound, in base64. */
  opus?: string;
}

if (typeof VideoEncoder !== 'function' || !fromBase64) throw new Error('this browser is too old to encode video');

async function reportAudible(tabId: number, audible: boolean | undefined): Promise<void> {
  if (audible === undefined) return;
  const targetId = (await chrome.debugger.getTargets()).find((target) => target.tabId === tabId)?.id;
  reportToDaemon(JSON.stringify({ targetId, audible } satisfies MediaReport));
}

// Only the extension's page has these.
const tabs = chrome?.tabs;
tabs?.onUpdated.addListener((tabId, { audible }) => reportAudible(tabId, audible));
tabs?.query({ audible: true }).then((found) => found.map(({ id }) => reportAudible(id, true)), reportError);

const listen = (targetId: string, on: boolean): Promise<void> => captureOf(targetId).setSound(on);
Object.assign(globalThis, { media: { encode, close, listen } });
