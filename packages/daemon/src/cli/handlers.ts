import { clampQuality, CloseCode } from '@browser-stream/protocol';
import { parseAddress } from '../address.js';
import type { HandoffOutcome } from '../log/events.js';
import type { Recording, RecordingOptions } from '../options.js';
import type { ImageFormat } from '../picture-source.js';
import type { RunningStream } from '../running-stream.js';
import type { Endpoint } from '../server/endpoint.js';
import type { DisconnectOptions } from '../server/revocations.js';
import type { TokenOptions } from '../server/tokens.js';
import { reportCapture, type CaptureReport } from '../session/capture-report.js';
import type { Size } from '../size.js';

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
  /** For the browser, and for each tab that is being watched. */
  capture: CaptureReport & { tabs: (CaptureReport & { tabId: string })[] };
}

/** What a running daemon answers on its control socket. */
export interface Handlers {
  open(url: string): Promise<Addresses & { url: string; title: string }>;
  close(reason?: string): Promise<{ closed: true }>;
  status(): StreamStatus;
  enable(port?: number): Promise<StreamStatus>;
  disable(): Promise<{ disabled: true }>;
  startScreencast(format: ImageFormat): { started: true };
  stopScreencast(): { stopped: true };
  setViewport(size: Size): Promise<Size>;
  cdpUrl(): { cdpUrl: string };
  agentUrl(): { agentUrl: string };
  say(text: string): { said: true };
  token(options: TokenOptions): Promise<{ token: string }>;
  disconnect(options: DisconnectOptions): Promise<{ disconnected: number }>;
  handoff(
    request: { instructions: string; timeout?: number },
    caller: AbortSignal,
  ): Promise<{ outcome: HandoffOutcome }>;
  startRecording(request: { file: string } & RecordingOptions): Promise<{ started: true; path: string }>;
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

export function streamHandlers(stream: RunningStream): Handlers {
  const { browser, endpoint, session } = stream;
  const { views } = session;
  const status = (): StreamStatus => ({
    enabled: endpoint.port !== undefined,
    port: endpoint.port ?? null,
    connected: Boolean(browser.supervisor.connection),
    screencasting: views.isCapturing,
    clients: session.viewers.size,
    capture: {
      ...reportCapture(browser),
      tabs: [...views.streams.values()].map((each) => ({ tabId: each.tab.id, ...reportCapture(browser, each) })),
    },
  });
  return {
    status,
    async open(typed) {
      const { url, title } = await browser.open(parseAddress(typed));
      return { url, title, ...(await addressesOf(endpoint)) };
    },
    close: (reason) => stream.finish(reason).then(() => ({ closed: true })),
    enable: (port) => endpoint.open(port).then(status),
    async disable() {
      if (!status().enabled)
        throw new Error('Streaming is not enabled. Turn it on with "browser-stream stream enable".');
      await endpoint.shut(CloseCode.Disabled, 'Streaming was turned off.');
      return { disabled: true };
    },
    startScreencast({ format, quality }) {
      views.pictureSettings.setBaseFormat({ format, quality: clampQuality(quality) });
      return { started: true };
    },
    stopScreencast() {
      views.pictureSettings.setBaseFormat();
      return { stopped: true };
    },
    handoff: async ({ instructions, timeout }, signal) => ({
      outcome: await session.handoff.ask(instructions, { timeout, signal }).outcome,
    }),
    startRecording: async ({ file, ...options }) => ({
      started: true,
      path: await session.recordings.start(file, options),
    }),
    stopRecording: () => session.recordings.stop(),
    setViewport: (size) => browser.viewport.set(size).then(() => size),
    cdpUrl() {
      const { cdpUrl } = browser.supervisor.require();
      if (!cdpUrl) throw new Error('This browser has no debugging port. Start it without --no-cdp-port.');
      return { cdpUrl };
    },
    agentUrl() {
      if (!status().enabled) throw new Error('Streaming is disabled. Turn it on with "browser-stream stream enable".');
      return { agentUrl: endpoint.agentUrl };
    },
    say(text) {
      session.agentActivity.say(text);
      return { said: true };
    },
    disconnect: async (whom) => ({ disconnected: await endpoint.access.revocations.add(whom) }),
    token: async (options) => ({ token: await endpoint.access.createToken(options) }),
  };
}
