import { clampQuality, CloseCode } from '@browser-stream/protocol';
import { parseAddress } from '../address.js';
import type { Recording } from '../browser/recorder.js';
import type { Size } from '../size.js';
import type { ImageFormat } from '../encode/feed.js';
import type { HandoffOutcome } from '../server/capabilities/handoff.js';
import type { Endpoint } from '../server/endpoint.js';
import type { TokenOptions } from '../server/tokens.js';
import type { Session } from '../session.js';

export interface Addresses {
  port: number | null;
  viewerUrl: string | null;
  /** With a token, unless the secret is the user's own: then a token in a log would outlive this process. */
  src: string | null;
}

export interface StreamStatus {
  enabled: boolean;
  port: number | null;
  connected: boolean;
  screencasting: boolean;
  clients: number;
}

/** What a running daemon answers on its control socket. */
export interface Handlers {
  open(url: string): Promise<Addresses & { url: string; title: string }>;
  close(): Promise<{ closed: true }>;
  status(): StreamStatus;
  enable(port?: number): Promise<StreamStatus>;
  disable(): Promise<{ disabled: true }>;
  startScreencast(format: ImageFormat): { started: true };
  stopScreencast(): { stopped: true };
  setViewport(size: Size): Promise<Size>;
  cdpUrl(): { cdpUrl: string };
  token(options: TokenOptions): Promise<{ token: string }>;
  handoff(
    request: { instructions: string; timeout?: number },
    caller: AbortSignal,
  ): Promise<{ outcome: HandoffOutcome }>;
  startRecording(request: { file: string; overwrite?: boolean }): Promise<{ started: true; path: string }>;
  stopRecording(): Promise<Recording>;
}

const PRINTED_TOKEN_MS = 24 * 3600 * 1000;

export async function addressesOf(endpoint: Endpoint): Promise<Addresses> {
  const { port, access } = endpoint;
  if (port === undefined) return { port: null, viewerUrl: null, src: null };
  const query = access.guarded
    ? ''
    : `?token=${await access.createToken({ role: 'control', ttlMs: PRINTED_TOKEN_MS })}`;
  return { port, viewerUrl: endpoint.address('http'), src: endpoint.address('ws') + query };
}

export function sessionHandlers(session: Session): Handlers {
  const { browser, endpoint, feed, hub } = session;
  const status = (): StreamStatus => ({
    enabled: endpoint.port !== undefined,
    port: endpoint.port ?? null,
    connected: Boolean(browser.supervisor.connection),
    screencasting: browser.capture.running,
    clients: hub.viewers.size,
  });
  return {
    status,
    open: async (url) => ({ ...(await browser.navigation.open(parseAddress(url))), ...(await addressesOf(endpoint)) }),
    close: () => session.close().then(() => ({ closed: true })),
    enable: (port) => endpoint.open(port).then(status),
    async disable() {
      if (!status().enabled)
        throw new Error('Streaming is not enabled. Turn it on with "browser-stream stream enable".');
      await endpoint.shut(CloseCode.Disabled, 'Streaming was turned off.');
      return { disabled: true };
    },
    startScreencast({ format, quality }) {
      feed.overrideBase({ format, quality: clampQuality(quality) });
      return { started: true };
    },
    stopScreencast() {
      feed.overrideBase(undefined);
      return { stopped: true };
    },
    handoff: async ({ instructions, timeout }, signal) => ({
      outcome: await session.handoff.ask(instructions, { timeout, signal }),
    }),
    startRecording: async ({ file, overwrite }) => ({
      started: true,
      path: await browser.recorder.start(file, overwrite),
    }),
    stopRecording: () => browser.recorder.stop(),
    setViewport: (size) => browser.viewport.set(size).then(() => size),
    cdpUrl() {
      const { cdpUrl } = browser.supervisor.require();
      if (!cdpUrl) throw new Error('This browser has no debugging port. Start it without --no-cdp-port.');
      return { cdpUrl };
    },
    token: async (options) => ({ token: await endpoint.access.createToken(options) }),
  };
}
