import type { Page } from 'playwright-core';
import { Emitter } from '../../emitter.js';
import { LIMITS } from '../../limits.js';
import type { Log } from '../../log/log.js';
import type { Size } from '../../size.js';
import { DisplaySource } from '../capture/display/display-source.js';
import { Screencast } from '../capture/screencast.js';
import { TabSound } from '../capture/sound.js';
import type { Cdp } from '../cdp.js';
import type { Connection } from '../connection/connection.js';
import { FocusTracker } from '../input/focus-tracker.js';
import { TabInput } from '../input/tab-input.js';
import { Dialogs } from '../prompts/dialogs.js';
import { watchFileChoosers } from '../prompts/file-chooser.js';
import { watchPickers } from '../prompts/pickers.js';
import { Prompts } from '../prompts/prompts.js';
import { Questions } from '../questions/questions.js';
import { Tools } from '../tools/tools.js';
import { FrameSessions } from './frame-sessions.js';
import { Navigation } from './navigation.js';
import { Popups, type OpenRequest } from './popups.js';
import { Presence, sharePresence } from './presence.js';
import { Worlds } from './worlds.js';

/** Something that the people who watch a tab should be told. */
export interface TabNotice {
  code: string;
  message: string;
  /** The part of the message that varies, such as a scheme. */
  detail?: string;
  popupId?: number;
}

interface TabEvents {
  navigated: [newDocument: boolean];
  /** The title or the address changed. */
  described: [];
  resized: [];
  zoomed: [];
  crashed: [];
  closed: [];
  notice: [TabNotice];
}

/** What a tab is made from. */
export interface TabParts {
  id: string;
  page: Page;
  /** Our own session on the page. Unlike Playwright's `Page`, it outlives a crash. */
  cdp: Cdp;
  connection: Connection;
  target: { targetId: string; browserContextId?: string; title: string; url: string };
  /** `viewer` for a viewer's New tab. Undefined for a tab that the agent opened, or that was there before us. */
  openedBy: OpenRequest | 'viewer' | undefined;
}

/** One page, with everything that belongs to it: its picture source, input, prompts and history. */
export class Tab extends Emitter<TabEvents> {
  readonly id: string;
  readonly page: Page;
  readonly cdp: Cdp;
  readonly connection: Connection;
  /** Also the id of the main frame. */
  readonly targetId: string;
  readonly browserContextId?: string;
  openedBy: TabParts['openedBy'];
  title = '';
  url = '';
  /** In CSS pixels, once it is known. */
  size?: Size;
  /** The page zoom that a person has set. */
  zoom = 1;
  isClosed = false;
  /** Whether the page's process has answered yet. Until it has, page events may be missed. */
  isListening = false;

  readonly presence: Presence;
  readonly frames: FrameSessions;
  readonly worlds: Worlds;
  readonly input: TabInput;
  readonly focus: FocusTracker;
  readonly prompts: Prompts;
  readonly dialogs: Dialogs;
  readonly popups: Popups;
  readonly navigation: Navigation;
  readonly questions: Questions;
  readonly screencast: Screencast;
  readonly display?: DisplaySource;
  readonly sound: TabSound;
  readonly tools: Tools;
  readonly #awakeFor = new Set<string>();
  #focusTold: Promise<unknown> = Promise.resolve();

  constructor({ id, page, cdp, connection, target, openedBy }: TabParts, log: Log) {
    super(log);
    this.id = id;
    this.page = page;
    this.cdp = cdp;
    this.connection = connection;
    this.targetId = target.targetId;
    this.browserContextId = target.browserContextId;
    this.openedBy = openedBy;
    this.describe(target);

    this.presence = new Presence(log);
    this.frames = new FrameSessions(this);
    this.worlds = new Worlds(this.frames);
    this.input = new TabInput(this);
    this.focus = new FocusTracker(this.worlds);
    this.prompts = new Prompts(log);
    this.dialogs = new Dialogs(this);
    this.popups = new Popups(this);
    this.navigation = new Navigation(this);
    this.questions = new Questions(this);
    this.screencast = new Screencast(cdp, connection, log);
    this.screencast.on('running', (running) => this.setAwake('watched', running));
    this.display = connection.display && new DisplaySource(this, connection.display);
    this.sound = new TabSound(this);
    this.tools = new Tools(this);
    sharePresence(this);
    watchPickers(this);
    watchFileChoosers(this);
    cdp.on('Inspector.targetCrashed', () => this.emit('crashed'));
    cdp.post('Inspector.enable');
  }

  /** The tab that opened this one, while it is still open. */
  get opener(): Tab | undefined {
    const opener = typeof this.openedBy === 'object' ? this.openedBy.opener : undefined;
    return opener?.isClosed ? undefined : opener;
  }

  /** Turns the page's events on. Whoever wants the first of them has to be listening by now. */
  async start(): Promise<void> {
    this.frames.start();
    await this.navigation.catchUp();
    this.isListening = true;
  }

  describe({ title = this.title, url = this.url }: { title?: string; url?: string }): void {
    const before = [this.title, this.url];
    this.title = title.slice(0, LIMITS.titleChars);
    this.url = url.slice(0, LIMITS.urlChars) || 'about:blank';
    if (this.title !== before[0] || this.url !== before[1]) this.emit('described');
  }

  /** Chromium has no reliable event for a new title, so it has to be asked for. */
  async refreshTitle(): Promise<void> {
    const info = await this.cdp.attempt('Target.getTargetInfo');
    if (info) this.describe({ title: info.targetInfo.title });
  }

  /** A tab in the background neither paints nor shows its caret unless it believes that it has the focus. */
  setAwake(reason: 'watched' | 'shown' | 'covered', awake: boolean): void {
    const before = this.#awakeFor.size > 0;
    this.#awakeFor[awake ? 'add' : 'delete'](reason);
    if (before !== this.#awakeFor.size > 0)
      this.#focusTold = this.cdp.attempt('Emulation.setFocusEmulationEnabled', { enabled: !before });
  }

  /** Resolves when the page has heard the last `setAwake`, which is never while it is hung. */
  get focusTold(): Promise<unknown> {
    return this.#focusTold;
  }

  setZoom(zoom: number): void {
    if (zoom === this.zoom) return;
    this.zoom = zoom;
    this.emit('zoomed');
  }

  setSize({ width, height }: Size): void {
    if (width === this.size?.width && height === this.size.height) return;
    this.size = { width, height };
    this.emit('resized');
  }

  /** The page has closed, or we are leaving its browser. */
  end(): void {
    this.isClosed = true;
    // Or a long chain of popups would keep every closed tab in memory.
    this.openedBy = undefined;
    this.emit('closed');
    this.cdp.detach();
  }
}
