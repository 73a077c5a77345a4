import { within } from '../../timing/within.js';
import type { FrameSession } from '../tabs/frame-sessions.js';
import type { Tab } from '../tabs/tab.js';

// A hung frame never confirms anything, and must not keep input from the others.
const APPLY_WAIT_MS = 1000;

interface Change {
  applied: Promise<unknown>;
  undo(): void;
}

/** Changes one process's part of a tab. */
export type Measure = (session: FrameSession) => Change;

/** Keeps measures in force: always in a browser that we launched, and in anyone else's only while a person acts. */
export class Guard {
  readonly #measures: Measure[] = [];
  readonly #changes = new Map<FrameSession, Change[]>();

  constructor(private readonly tab: Tab) {
    const { frames, presence, input } = tab;
    frames.on('opened', (session) => this.#apply(session));
    frames.on('closed', (session) => this.#changes.delete(session));
    if (tab.connection.kind === 'launched') return;
    // Until the frames have been opened, the page script that the measures call is not there.
    let hasStarted = false;
    frames.on('opened', () => (hasStarted = true));
    tab.on('closed', () => this.#undoAll());
    presence.on('change', () => {
      if (!presence.active) return this.#undoAll();
      if (hasStarted) for (const session of frames.all) this.#apply(session);
      const all = Promise.all([...this.#changes.values()].flat().map(({ applied }) => applied));
      input.beforeNextAction('guard the page', () => within(APPLY_WAIT_MS, all));
    });
  }

  get isOn(): boolean {
    const { isClosed, connection, presence } = this.tab;
    return !isClosed && (connection.kind === 'launched' || presence.active);
  }

  add(measure: Measure): void {
    this.#measures.push(measure);
  }

  /** Runs a script in every document, now and to come. `release` is the page script's call that ends its effect. */
  addScript(source: string, world: 'isolated' | 'main', release?: string): void {
    const { worlds, log } = this.tab;
    this.add((session) => {
      const { cdp } = session;
      const worldName = world === 'isolated' ? worlds.name : undefined;
      const applied = cdp.attempt('Page.addScriptToEvaluateOnNewDocument', { source, worldName, runImmediately: true });
      const undo = (): void => {
        applied
          .then((script) => script && cdp.post('Page.removeScriptToEvaluateOnNewDocument', script))
          .catch(log.unexpected('removing a script'));
        for (const each of worlds.all)
          if (release && each.session === session) each.call(release).catch(log.unlessGone('releasing a page'));
      };
      return { applied, undo };
    });
  }

  #apply(session: FrameSession): void {
    if (!this.isOn || this.#changes.has(session)) return;
    const changes = this.#measures.map((measure) => measure(session));
    this.#changes.set(session, changes);
  }

  #undoAll(): void {
    for (const { undo } of [...this.#changes.values()].flat()) undo();
    this.#changes.clear();
  }
}
