import type { ServerMessage } from '@browser-stream/protocol';
import type { Tab } from '../browser/tabs/tab.js';
import type { VideoCodec } from '../encode/video-lanes.js';
import { reportCapture } from './capture-report.js';
import { consoleFeed } from './console-feed.js';
import type { SessionContext } from './context.js';
import type { PictureSettings } from './picture-settings.js';
import { TabFeed } from './tab-feed.js';
import type { Viewer } from './viewer.js';

// A source is in doubt for a moment quite often, which is no news.
const SOURCE_SETTLES_MS = 1000;

function promptOf(tab: Tab | undefined, viewer: Viewer): ServerMessage[] {
  const prompt = tab?.prompts.current ?? null;
  return [{ type: 'prompt', prompt: prompt?.kind === 'question' && !viewer.has('prompts.2') ? null : prompt }];
}
const navigationOf = (tab: Tab | undefined): ServerMessage[] =>
  tab ? [{ type: 'navigation', ...tab.navigation.state, zoom: tab.zoom === 1 ? undefined : tab.zoom }] : [];
const soundOf = (tab: Tab | undefined): ServerMessage[] => [
  { type: 'audible', audible: tab?.sound.isAudible ?? false },
];
const focusOf = (tab: Tab | undefined): ServerMessage[] => [
  { type: 'focus', field: tab?.focus.field ?? null },
  { type: 'cursor', cursor: tab?.focus.cursor ?? 'default' },
  { type: 'tooltip', text: tab?.focus.tooltip ?? '' },
  { type: 'suggestions', list: tab?.tools.suggestions.list ?? null },
];

/** Tells a viewer everything about a tab that is not in its picture. With no tab, it takes back what was told before. */
export function describeTab(viewer: Viewer, tab: Tab | undefined): void {
  for (const describe of [navigationOf, focusOf, promptOf, soundOf])
    for (const message of describe(tab, viewer)) viewer.setState(message);
}

export const takesQuestions = (viewer: Viewer): boolean => viewer.role === 'control' && viewer.has('prompts.2');

export function sendUrl(viewer: Viewer, { url }: Tab): void {
  viewer.send({ type: 'url', url, timestamp: Date.now() }, 'url');
}

/** One watched tab's pictures, prompts, caret and console. It starts with its first viewer and ends with its last. */
export class TabStream {
  readonly viewers = new Set<Viewer>();
  readonly feed: TabFeed;
  readonly #subscriptions: (() => void)[];
  readonly #sourceLog: NodeJS.Timeout;

  constructor(
    readonly tab: Tab,
    { browser, clock, log }: SessionContext,
    pictures: PictureSettings,
  ) {
    const share = (describe: (tab: Tab, viewer: Viewer) => ServerMessage[]) => (): void => {
      for (const viewer of this.viewers) for (const message of describe(tab, viewer)) viewer.setState(message);
    };
    const passOn = consoleFeed(this.viewers, clock);
    const video: VideoCodec = {
      warm: () => browser.media.warm(),
      open: (mayCapture) => browser.video.open(tab, mayCapture),
      get problem() {
        return browser.video.problemFor(tab);
      },
    };
    this.feed = new TabFeed({ screencast: tab.screencast, display: tab.display, video }, pictures, log);
    this.#subscriptions = [
      tab.navigation.on('state', share(navigationOf)),
      tab.focus.on('change', share(focusOf)),
      tab.tools.suggestions.on('change', share(focusOf)),
      tab.on('zoomed', share(navigationOf)),
      tab.prompts.on('change', share(promptOf)),
      tab.sound.on('audible', share(soundOf)),
      tab.questions.addAudience(() => [...this.viewers].some(takesQuestions)),
      tab.on('navigated', () => this.viewers.forEach((viewer) => sendUrl(viewer, tab))),
      tab.on('notice', (notice) => this.viewers.forEach((viewer) => viewer.send({ type: 'notice', ...notice }))),
      browser.console.on('line', (source, line) => source === tab && passOn(line)),
    ];
    if (tab.display) this.#subscriptions.push(tab.display.on('change', () => this.#sourceLog.refresh()));
    let logged = reportCapture(browser).reason;
    const logSource = (): void => {
      const { source, reason } = reportCapture(browser, this);
      if (reason !== logged) log.info("A tab's picture source changed", { tabId: tab.id, source, because: reason });
      logged = reason;
    };
    this.#sourceLog = setTimeout(logSource, SOURCE_SETTLES_MS).unref();
    tab.focus.refresh();
  }

  close(): void {
    clearTimeout(this.#sourceLog);
    this.feed.close();
    for (const unsubscribe of this.#subscriptions) unsubscribe();
  }
}
