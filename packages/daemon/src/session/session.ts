import { extensionsFor, isGranted } from '@browser-stream/protocol';
import type { ClientMessage, Role, UrlSettings } from '@browser-stream/protocol';
import { LIMITS } from '../limits.js';
import type { StreamStats } from '../log/events.js';
import type { Log } from '../log/log.js';
import { Actions } from './actions.js';
import { shareCopies } from './capabilities/clipboard.js';
import { DownloadOffers } from './capabilities/downloads.js';
import { Handoff } from './capabilities/handoff.js';
import { Resize } from './capabilities/resize.js';
import { Toolbar } from './capabilities/toolbar.js';
import { Uploads } from './capabilities/uploads.js';
import type { SessionContext } from './context.js';
import { createHandlers, type Handler, type Handlers } from './handlers.js';
import { reportFailure } from './report-failure.js';
import { Viewer, type Outlet } from './viewer.js';
import { Views } from './views.js';

/** What one browser offers its viewers. */
export class Session {
  readonly log: Log;
  readonly viewers = new Set<Viewer>();
  readonly views: Views;
  readonly actions: Actions;
  readonly handoff: Handoff;
  readonly toolbar: Toolbar;
  readonly uploads: Uploads;
  readonly resize: Resize;
  readonly #downloads: DownloadOffers;
  readonly #handlers: Handlers;
  /** The messages that are being held back, for each viewer that is waiting for its new tab. */
  readonly #held = new Map<Viewer, [message: ClientMessage, weight: number][]>();
  #joined = 0;

  constructor(readonly context: SessionContext) {
    this.log = context.log;
    const handoff = (this.handoff = new Handoff(context, this.viewers));
    const views = (this.views = new Views(context, (viewer) => handoff.holder === viewer));
    const actions = (this.actions = new Actions(context, views, handoff));
    this.toolbar = new Toolbar(context, views, actions);
    this.uploads = new Uploads(context);
    this.resize = new Resize(context.browser.viewport);
    this.#downloads = new DownloadOffers(context, this.viewers);
    this.#handlers = createHandlers(this);
    shareCopies(context, actions);
    handoff.on('holder', (holder) => {
      // The others' releases would no longer pass the gate.
      if (holder) for (const viewer of this.viewers) if (viewer !== holder) actions.release(viewer);
      views.catchUp();
    });
  }

  join(outlet: Outlet, role: Role, settings: UrlSettings): Viewer {
    const { allowResize, maxFileBytes } = this.context.settings;
    const ext = extensionsFor(role).filter(
      (name) => settings.ext?.includes(name) && (allowResize || name !== 'resize.1'),
    );
    const viewer = new Viewer(++this.#joined, role, settings, ext, outlet);
    if (settings.ext) {
      viewer.send({
        type: 'hello',
        ext,
        role,
        viewerId: viewer.id,
        mac: this.context.browser.supervisor.connection?.isMac ?? false,
        limits: { messageBytes: LIMITS.messageBytes, fileBytes: maxFileBytes },
        timestamp: Date.now(),
      });
    }
    this.viewers.add(viewer);
    this.views.add(viewer);
    this.handoff.greet(viewer);
    this.#downloads.greet(viewer);
    this.log.event('viewer-joined', { viewerId: viewer.id, role });
    return viewer;
  }

  async leave(viewer: Viewer): Promise<void> {
    this.viewers.delete(viewer);
    this.#held.delete(viewer);
    this.actions.release(viewer);
    this.views.remove(viewer);
    this.handoff.leave(viewer);
    this.log.event('viewer-left', { viewerId: viewer.id, role: viewer.role });
    await this.resize.withdraw(viewer);
  }

  /** Takes a message that the viewer's role may send. */
  receive(viewer: Viewer, message: ClientMessage, weight: number): void {
    if (!isGranted(viewer.extensions, message.type))
      return this.log.debug('A message was ignored', { why: 'not granted' });
    const held = message.type !== 'ack' && this.#held.get(viewer);
    if (held) return void held.push([message, weight]);
    const handle = this.#handlers[message.type] as Handler<ClientMessage>;
    (async () => handle(viewer, message, weight))().catch(reportFailure(viewer, message.type, this.log));
  }

  /** Holds back a viewer's messages until `work` is done, since the tab that they are for does not exist yet. */
  async holdMessages(viewer: Viewer, work: Promise<void>): Promise<void> {
    this.#held.set(viewer, []);
    try {
      await work;
    } finally {
      const held = this.#held.get(viewer) ?? [];
      this.#held.delete(viewer);
      for (const [message, weight] of held) this.receive(viewer, message, weight);
    }
  }

  stats(): StreamStats {
    const { log, views } = this;
    const { supervisor, tabs } = this.context.browser;
    return {
      connected: Boolean(supervisor.connection),
      viewers: this.viewers.size,
      tabs: tabs.all.length,
      tabStreams: views.streams.size,
      picturesSent: views.sent.pictures,
      pictureBytesSent: views.sent.bytes,
      actions: this.actions.count,
      refusals: log.count('refused'),
      handoffs: log.count('handoff-started'),
      tabCrashes: log.count('tab-crashed'),
      browserLosses: log.count('browser-lost'),
      errors: log.count('error'),
    };
  }
}
