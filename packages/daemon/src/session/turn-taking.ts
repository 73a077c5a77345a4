import type { ServerMessages } from '@browser-stream/protocol';
import { rememberView } from '../browser/tabs/view-state.js';
import type { Tab } from '../browser/tabs/tab.js';
import type { ControlEnding } from '../log/events.js';
import { within } from '../timing/within.js';
import type { Session } from './session.js';
import type { Viewer } from './viewer.js';

// The agent is not kept waiting for a page that has hung.
const RESTORE_WAIT_MS = 3000;
// A crowd that joins at once would otherwise cost a message from each to all.
const PEOPLE_DELAY_MS = 100;
// The rest of a click that the agent had begun may still land this long after a person took over.
const AGENT_STOPPING_MS = 500;

/** What happens when control changes hands: viewers are told, the agent waits, and pages are left as they were found. */
export class TurnTaking {
  /** Resolves when the pages have been restored after the latest turn. */
  restored: Promise<unknown> = Promise.resolve();
  /** For each tab that a person has acted in during this turn, how to undo their zoom and full screen. */
  readonly #undo = new Map<Tab, () => Promise<void>>();
  #isPersonsTurn = false;
  #takenAt = 0;
  #cancelAnnouncement?: () => void;

  constructor(private readonly session: Session) {
    const { control, agentTurn, actions, agentActivity, context, log } = session;
    control.on('taken', (holder) => {
      this.#takenAt = context.clock.now();
      agentTurn.pause();
      // The others' releases would no longer pass the gate.
      for (const viewer of session.viewers) if (viewer !== holder) actions.release(viewer);
      log.event('control-taken', { viewerId: holder.id, user: holder.user });
    });
    control.on('returned', (holder, ending) => this.#handBack(holder, ending));
    control.on('change', () => {
      this.#noteWhoseTurn();
      session.views.catchUp();
      this.#announce();
    });
    agentTurn.on('state', () => this.#announce());
    agentActivity.on(
      'acted',
      () => context.clock.now() - this.#takenAt > AGENT_STOPPING_MS && agentTurn.noteAgentActed(),
    );
    actions.on('changing', (tab) => {
      agentTurn.noteChange();
      if (tab && this.#isPersonsTurn && !this.#undo.has(tab)) this.#undo.set(tab, rememberView(tab));
    });
  }

  /** Someone has joined or left. A newcomer is told at once. */
  notePeople(newcomer?: Viewer): void {
    newcomer?.setState(this.#describeTo(newcomer));
    this.#cancelAnnouncement ??= this.session.context.clock.after(PEOPLE_DELAY_MS, () => this.#announce());
  }

  #handBack(holder: Viewer, ending: ControlEnding): void {
    const { actions, log } = this.session;
    actions.release(holder);
    if (ending === 'idle') holder.notify('control-idle', 'You were idle, so control went back to the agent.');
    log.event('control-returned', { viewerId: holder.id, user: holder.user, ending });
  }

  /** A hand-off is the person's turn from its start, since they can scroll and resize before they take control. */
  #noteWhoseTurn(): void {
    const { control, resize, actions, context, agentTurn, log } = this.session;
    this.#isPersonsTurn = Boolean(control.holder) || control.isInvited;
    context.browser.invitePerson(this.#isPersonsTurn);
    const work: Promise<unknown>[] = [this.restored, resize.noteTurn(this.#isPersonsTurn)];
    if (!control.holder) {
      // Each tab is restored through its queue, so after all that the person did there.
      work.push(...[...this.#undo].map(([tab, undo]) => actions.afterWaiting(tab, undo)));
      this.#undo.clear();
    }
    const restored: Promise<unknown> = within(RESTORE_WAIT_MS, Promise.all(work))
      .catch(log.unexpected('restoring the pages'))
      .then(() => restored === this.restored && !control.holder && agentTurn.resume());
    this.restored = restored;
  }

  #announce(): void {
    this.#cancelAnnouncement?.();
    this.#cancelAnnouncement = undefined;
    for (const viewer of this.session.viewers) if (viewer.has('control.1')) viewer.setState(this.#describeTo(viewer));
  }

  #describeTo(viewer: Viewer): ServerMessages['control'] {
    const { control, agentTurn, viewers, context } = this.session;
    const { holder, returnsAt } = control;
    const isHolder = viewer === holder;
    const people = [...new Set(holder ? [...viewers, holder] : viewers)].map((person) => ({
      id: person.id,
      role: person.role,
      user: person.user,
      away: (person === holder && control.isHolderAway) || undefined,
    }));
    return {
      type: 'control',
      rule: control.rule,
      holder: holder?.id ?? null,
      people,
      mayAct: viewer.role === 'control' && control.mayAct(viewer),
      mayTake: viewer.role === 'control' && control.mayBeTaken,
      agent: holder ? agentTurn.state : 'unknown',
      returnsAt: returnsAt && Math.round(Date.now() + returnsAt - context.clock.now()),
      seat: isHolder ? control.seat : undefined,
    };
  }
}
