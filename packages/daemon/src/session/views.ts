import type { WatchMode } from '@browser-stream/protocol';
import { TOO_MANY_TABS } from '../browser/tabs/tab-list.js';
import type { Tab } from '../browser/tabs/tab.js';
import { Emitter } from '../emitter.js';
import { Problem } from '../errors.js';
import { LIMITS } from '../limits.js';
import { RateLimit } from '../timing/rate-limit.js';
import type { SessionContext } from './context.js';
import { overviewFor } from './overview.js';
import { PictureSender } from './picture-sender.js';
import { PictureSettings } from './picture-settings.js';
import { Placement } from './placement.js';
import { describeTab, sendUrl, TabStream } from './tab-stream.js';
import { RECORDER_ID, type Viewer } from './viewer.js';

/** What one viewer is looking at. */
export interface View {
  viewer: Viewer;
  placement: Placement<Tab>;
  pictures: PictureSender;
  stream?: TabStream;
  /** Whether it has been given its first tab. */
  isPlaced: boolean;
}

/** Puts each viewer on the stream of the tab that its placement names, and keeps it told of the other tabs. */
export class Views extends Emitter<{ stoppedActing: [Viewer]; moved: [Viewer, Tab | undefined] }> {
  readonly pictureSettings: PictureSettings;
  readonly streams = new Map<Tab, TabStream>();
  readonly sent = { pictures: 0, bytes: 0 };
  readonly #views = new Map<Viewer, View>();
  #isRecording = false;

  constructor(
    private readonly context: SessionContext,
    private readonly holdsControl: (viewer: Viewer) => boolean,
  ) {
    super(context.log);
    this.pictureSettings = new PictureSettings(context);
    const { supervisor, tabs, agentTab, media } = context.browser;
    const update = (): void => this.#updateOverviews();
    supervisor.on('connected', update);
    supervisor.on('lost', update);
    media.on('change', () => this.#views.forEach(({ pictures }) => pictures.reportVideo(media.problem)));
    agentTab.on('change', () => this.catchUp());
    tabs.on('change', update);
    tabs.on('added', (tab) => this.#watchTab(tab));
    tabs.on('removed', (tab, opener) => this.#views.forEach(({ placement }) => placement.noteClosed(tab, opener)));
    const limitNotices = new RateLimit(0.1, 1);
    tabs.on('overLimit', () => {
      if (limitNotices.take(1))
        for (const viewer of this.#views.keys()) viewer.notify('tab-limit', TOO_MANY_TABS, { count: LIMITS.tabs });
    });
  }

  get isCapturing(): boolean {
    return [...this.streams.values()].some(({ feed }) => feed.isCapturing);
  }

  setRecording(isRecording: boolean): void {
    this.#isRecording = isRecording;
    this.#updateOverviews();
  }

  has(viewer: Viewer): boolean {
    return this.#views.has(viewer);
  }

  /** Recorders too. */
  get viewers(): Iterable<Viewer> {
    return this.#views.keys();
  }

  of(viewer: Viewer): View {
    return this.#views.get(viewer)!;
  }

  add(viewer: Viewer): void {
    const { browser, clock } = this.context;
    const pictures = new PictureSender(viewer, this.context, (): boolean => placement.isBusy);
    const placement = new Placement<Tab>(clock, {
      agentTab: () => browser.agentTab.current,
      holdsControl: () => this.holdsControl(viewer),
      changed: () => this.#place(view),
      stoppedActing: () => this.emit('stoppedActing', viewer),
    });
    const view: View = { viewer, placement, pictures, isPlaced: false };
    this.#views.set(viewer, view);
    pictures.on('seen', () => placement.noteSeen());
    pictures.on('needs', () => {
      view.stream?.feed.applyPolicy();
      this.#updateOverviews();
    });
    pictures.on('sent', (bytes) => {
      this.sent.pictures++;
      this.sent.bytes += bytes;
    });

    const { tab: tabId, tabMode = 'pinned' } = viewer.settings;
    const tab = browser.tabs.find(tabId);
    // A viewer that comes back to a tab which has closed meanwhile goes to the agent's, unless it is pinned.
    placement.watch(tab || (tabId && tabMode === 'pinned') ? tabMode : 'following', tab);
    if (browser.media.problem) pictures.reportVideo(browser.media.problem);
  }

  remove(viewer: Viewer): void {
    const view = this.of(viewer);
    view.placement.stop();
    view.pictures.stop();
    this.#leaveStream(view);
    this.#views.delete(viewer);
    this.#updateOverviews();
  }

  /** Moves one viewer at its own request. The browser and the agent notice nothing. */
  watch(viewer: Viewer, mode: WatchMode, tabId: string | undefined): void {
    const tab = this.context.browser.tabs.find(tabId);
    if (!tab && mode === 'chosen') throw new Problem('That tab is no longer open.');
    this.of(viewer).placement.watch(mode, tab);
  }

  /** Lets each viewer that follows the agent go to its tab, if nothing keeps it where it is. */
  catchUp(): void {
    for (const { placement } of this.#views.values()) placement.catchUp();
    this.#updateOverviews();
  }

  #watchTab(tab: Tab): void {
    tab.on('resized', () => this.#updateOverviews());
    tab.prompts.on('change', () => this.#noteQuestion(tab));
    tab.popups.on('request', (request) => {
      if (!request.hadGesture || request.inBackground || request.duringTextEntry) return;
      for (const { placement } of this.#views.values()) placement.notePopupRequest(request, tab);
    });
    const request = tab.openedBy;
    if (typeof request !== 'object') return;
    for (const { viewer, placement } of this.#views.values()) {
      if (placement.notePopup(request, tab) && placement.mode === 'pinned')
        viewer.notify('popup-unseen', 'The page opened another tab, which this view does not show.');
    }
  }

  #noteQuestion(tab: Tab): void {
    const prompt = tab.prompts.current;
    for (const { viewer, placement } of this.#views.values()) {
      if (placement.shown === tab) placement.noteQuestion(Boolean(prompt) && viewer.has('prompts.1'));
      // A client that cannot mark the tab still has to hear of a dialog, which also stops the tabs in its process.
      else if (prompt?.kind === 'dialog' && !viewer.has('tabs.1'))
        viewer.notify('tab-asking', 'Another tab is waiting for an answer.');
    }
    this.#updateOverviews();
  }

  #place(view: View): void {
    const { viewer, pictures, isPlaced } = view;
    const tab = view.placement.shown;
    const isMove = tab !== view.stream?.tab;
    view.isPlaced = true;
    if (isMove) {
      this.#leaveStream(view);
      view.stream = tab && this.#streamOf(tab);
      view.stream?.viewers.add(viewer);
      if (view.stream) view.stream.feed.add(pictures, isPlaced);
      else pictures.setFeed(undefined);
      this.emit('moved', viewer, tab);
    }
    this.#updateOverviews();
    if (isMove && isPlaced && tab) sendUrl(viewer, tab);
    describeTab(viewer, tab);
  }

  #streamOf(tab: Tab): TabStream {
    if (!this.streams.has(tab)) this.streams.set(tab, new TabStream(tab, this.context, this.pictureSettings));
    return this.streams.get(tab)!;
  }

  #leaveStream({ viewer, pictures, stream }: View): void {
    if (!stream) return;
    stream.viewers.delete(viewer);
    stream.feed.remove(pictures);
    // No person is left to undo it.
    if (!stream.tab.isClosed && [...stream.viewers].every(({ id }) => id === RECORDER_ID)) stream.tab.setZoom(1);
    if (stream.viewers.size) return;
    stream.close();
    this.streams.delete(stream.tab);
  }

  #updateOverviews(): void {
    const { browser } = this.context;
    browser.agentTab.setPolling(this.isCapturing);
    for (const view of this.#views.values()) {
      // A viewer whose tab has just closed is about to be moved, and is told then.
      if (!view.placement.shown?.isClosed)
        for (const message of overviewFor(view, browser, this.#isRecording)) view.viewer.setState(message);
    }
  }
}
