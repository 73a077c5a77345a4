import { borrower } from './browser/connection/borrow.js';
import type { HandoffOutcome, StreamEvents, StreamStats } from './log/events.js';
import type { CloseOptions, DaemonOptions, HandoffOptions, PlaywrightPage, Recording } from './options.js';
import type { RecordingOptions, StreamPageOptions, TurnOptions, TurnResult } from './options.js';
import { RunningStream } from './running-stream.js';
import { openProxy } from './server/proxy/proxy.js';
import type { ProxyOptions, Served } from './server/served.js';

/** A browser that is being streamed. */
export interface Stream extends Served {
  /** Resolves when the stream has ended, for whatever reason. */
  readonly closed: Promise<void>;
  /** Shows a request to present and later viewers, and waits for one of them to answer it. */
  handoff(instructions: string, options?: HandoffOptions): Promise<HandoffOutcome>;
  /** Resolves when no person holds control. An agent that is not behind `agentUrl()` calls it before each step. */
  agentTurn(options?: TurnOptions): Promise<TurnResult>;
  /** Shows viewers a caption, such as what the agent is about to do. Empty text takes it away. */
  say(text: string): void;
  /** Tells the viewers, and frees everything. */
  close(options?: CloseOptions): Promise<void>;
  /** Records an exact replay (`.bsr`) or an MP4 of the agent's tab, and resolves with its full path. */
  startRecording(file: string, options?: RecordingOptions): Promise<string>;
  /** Finishes the file, and says where it is and whether the recording ended early. */
  stopRecording(): Promise<Recording>;
  /** Listens for an event, and returns a function that stops listening. */
  on<Name extends keyof StreamEvents>(name: Name, listener: (detail: StreamEvents[Name]) => unknown): () => void;
  /** The stream's figures at this moment. */
  stats(): StreamStats;
}

/** A stream that launched its browser or attached to it. */
export interface Daemon extends Stream {
  /** The address by which an agent or a test drives the browser. It changes after a relaunch. */
  cdpUrl(): string | undefined;
  /** The same on the stream's own port, with a token. It survives a relaunch, and waits while a person holds control. */
  agentUrl(): string;
}

function toStream(running: RunningStream): Stream {
  const { session, endpoint, log } = running;
  return {
    ...endpoint.toServed(() => running.close()),
    close: (options) => running.finish(options?.reason),
    agentTurn: (options) => session.agentTurn.wait(options),
    say: (text) => session.agentActivity.say(text),
    closed: running.closed,
    handoff: async (instructions, options) => session.handoff.ask(instructions, options).outcome,
    startRecording: (file, options) => session.recordings.start(file, options),
    stopRecording: () => session.recordings.stop(),
    on: (name, listener) => log.on(name, listener),
    stats: () => session.stats(),
  };
}

/** Streams a Playwright page until `close()` is called or its last page closes. The page itself is left open. */
export async function streamPage(
  page: PlaywrightPage,
  { follow = 'popups', ...options }: StreamPageOptions = {},
): Promise<Stream> {
  const running = await RunningStream.start(options, borrower(page, follow));
  const { tabs } = running.browser;
  tabs.on('removed', () => !tabs.all.length && running.close());
  return toStream(running);
}

/** Launches a browser, or attaches to one, and streams it: `browser-stream serve` as a function. */
export async function startDaemon(options: DaemonOptions = {}): Promise<Daemon> {
  const running = await RunningStream.start(options);
  return {
    ...toStream(running),
    cdpUrl: () => running.browser.supervisor.connection?.cdpUrl,
    agentUrl: () => running.endpoint.agentUrl,
  };
}

/** Puts tokens, roles and origin checks before any stream server, agent-browser's included. */
export async function startProxy(target: string, options: ProxyOptions = {}): Promise<Served> {
  const { endpoint, close } = await openProxy(target, options);
  return endpoint.toServed(close);
}
