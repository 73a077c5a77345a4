import { borrower } from './browser/attach.js';
import type { Page } from './browser/page.js';
import type { Recording } from './browser/recorder.js';
import type { DaemonOptions, StreamOptions } from './options.js';
import type { HandoffOptions, HandoffOutcome } from './server/capabilities/handoff.js';
import type { Served } from './server/endpoint.js';
import { Session } from './session.js';

/** A browser that is being streamed. */
export interface Stream extends Served {
  /** Resolves when the stream has ended, for whatever reason. */
  readonly closed: Promise<void>;
  /** Shows a request to present and later viewers, and waits for one of them to answer it. */
  handoff(instructions: string, options?: HandoffOptions): Promise<HandoffOutcome>;
  /** Records the active tab to an MP4 file, and resolves with its full path. */
  startRecording(file: string, options?: { overwrite?: boolean }): Promise<string>;
  /** Finishes the file, and says where it is and whether the recording ended early. */
  stopRecording(): Promise<Recording>;
}

/** A stream that launched its browser or attached to it. */
export interface Daemon extends Stream {
  /** The address by which an agent or a test drives the browser. It changes after a relaunch. */
  cdpUrl(): string | undefined;
}

/** Options of `streamPage`. */
export interface StreamPageOptions extends StreamOptions {
  /** Which other pages the stream may move to: the page's popups (the default), or any page of its context. */
  follow?: 'popups' | 'context';
}

function toStream(session: Session): Stream {
  return {
    ...session.endpoint.toServed(() => session.close()),
    closed: session.closed,
    handoff: (instructions, options) => session.handoff.ask(instructions, options),
    startRecording: (file, options) => session.browser.recorder.start(file, options?.overwrite),
    stopRecording: () => session.browser.recorder.stop(),
  };
}

/** Streams a Playwright page until `close()` is called or its last page closes. The page itself is left open. */
export async function streamPage(
  page: Page,
  { follow = 'popups', ...options }: StreamPageOptions = {},
): Promise<Stream> {
  const session = await Session.start(options, borrower(page, follow));
  const { tabs } = session.browser;
  const tab = await tabs.of(page);
  if (tab) tabs.activate(tab);
  tabs.on('removed', () => !tabs.all.length && void session.close());
  return toStream(session);
}

/** Launches a browser, or attaches to one, and streams it: `browser-stream serve` as a function. */
export async function startDaemon(options: DaemonOptions = {}): Promise<Daemon> {
  const session = await Session.start(options);
  return { ...toStream(session), cdpUrl: () => session.browser.supervisor.connection?.cdpUrl };
}
