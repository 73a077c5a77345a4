import { REPLAY_FILE, type ReplayEvent, type ServerMessage } from '@browser-stream/protocol';
import { LIMITS } from '../limits.js';
import type { Session } from '../session/session.js';
import { RateLimit } from '../timing/rate-limit.js';

export type Happening = Omit<ReplayEvent, 'at'>;

// A run of keys or of wheel turns is one event.
const RUN_GAP_MS = 1500;

/** A query, a fragment or a `data:` address may hold what was typed. So may a path, after a person has acted. */
function withoutSecrets(address: string, isPersons: boolean): string {
  if (!URL.canParse(address)) return '';
  const { protocol, origin, pathname } = new URL(address);
  if (protocol === 'http:' || protocol === 'https:') return origin + (isPersons ? '' : pathname);
  return protocol === 'about:' ? protocol + pathname : protocol;
}

/** Turns what happens in a session into a recording's events. None of them has typed text or a clipboard's. */
export class Timeline {
  readonly #subscriptions: (() => void)[];
  readonly #pageEvents: RateLimit;
  #last = { kind: '', text: undefined as string | undefined, at: -Infinity };

  constructor(
    private readonly session: Session,
    /** Whether a person is acting in the recorded tab, so that the page's own words may repeat theirs. */
    private readonly isPersonActing: () => boolean,
    private readonly write: (happening: Happening) => void,
  ) {
    const { log, handoff, control, context } = session;
    this.#pageEvents = new RateLimit(LIMITS.recordedEventsPerSecond, LIMITS.recordedEventBurst, context.clock);
    this.#subscriptions = [
      log.on('handoff-started', () => this.#note({ kind: 'handoff', text: handoff.instructions })),
      log.on('handoff-ended', ({ outcome }) => this.#note({ kind: 'handoff-end', text: outcome })),
      log.on('control-taken', ({ user }) => this.#note({ kind: 'control', text: user })),
      log.on('control-returned', ({ user }) => this.#note({ kind: 'control-end', text: user })),
      log.on('browser-restored', () => this.#note({ kind: 'relaunch' })),
      context.browser.downloads.on('progress', ({ name }) => name && this.#notePages({ kind: 'download', text: name })),
    ];
    if (handoff.pending) this.#note({ kind: 'handoff', text: handoff.instructions });
    if (control.holder) this.#note({ kind: 'control', text: control.holder.user });
  }

  /** Takes a message that a viewer of the recorded tab was sent. */
  hear(message: ServerMessage): void {
    if (message.type === 'url') this.noteAddress(message.url);
    if (message.type === 'page_error' || (message.type === 'console' && message.level === 'error'))
      this.#notePages({ kind: 'error', text: this.isPersonActing() ? undefined : message.text.split('\n')[0] });
    if (message.type !== 'agent' || message.action === 'navigate') return;
    const { action: kind, x, y, text } = message;
    if (kind !== 'say' || text) this.#note({ kind, text, x: x && Math.round(x), y: y && Math.round(y) });
  }

  noteAddress(url: string): void {
    this.#notePages({ kind: 'navigate', text: withoutSecrets(url, this.isPersonActing()) });
  }

  stop(): void {
    for (const unsubscribe of this.#subscriptions) unsubscribe();
  }

  #notePages(happening: Happening): void {
    if (this.#pageEvents.take(1)) this.#note(happening);
  }

  #note({ kind, text, ...place }: Happening): void {
    const at = this.session.context.clock.now();
    const last = this.#last;
    const repeats = kind !== 'click' && kind === last.kind && text === last.text && at - last.at < RUN_GAP_MS;
    if (kind !== 'move') this.#last = { kind, text, at };
    if (!repeats) this.write({ kind, text: text?.slice(0, REPLAY_FILE.limits.textChars), ...place });
  }
}
