import * as commands from '../browser/agent-commands.js';
import { LIMITS } from '../limits.js';
import type { TurnResult } from '../options.js';
import type { Clock } from '../timing/clock.js';
import type { AgentTurn } from './agent-turn.js';

interface Waiting {
  command: commands.AgentCommand;
  kind: commands.CommandKind;
  text: string;
}

export const PAGE_CHANGED =
  'A person took control and changed the page while this command waited. Look at the page again before going on.';
export const QUEUE_FULL = 'A person holds control, and too many commands are waiting for them to hand back.';

// Playwright tries an action again within this time.
const RETRY_MS = 1000;
// A click takes milliseconds. If one has not ended after this long, it has failed.
const CLICK_MS = 2000;

/** One agent's commands on their way to the browser. While a person holds control, most of them wait here. */
export class AgentGate {
  #waiting: Waiting[] = [];
  #waitingChars = 0;
  #clickStartedAt?: number;
  /** A failure that Playwright may have swallowed, and whether it has dropped an element since. */
  #failure?: { at: number; droppedElement: boolean };
  readonly #subscriptions: (() => void)[];

  constructor(
    private readonly turn: AgentTurn,
    private readonly clock: Clock,
    private readonly toBrowser: (text: string) => void,
    private readonly toAgent: (text: string) => void,
  ) {
    this.#subscriptions = [turn.addObedientAgent(), turn.on('resumed', (result) => this.#resume(result))];
  }

  fromAgent(text: string): void {
    if (this.#failure && this.clock.now() - this.#failure.at >= RETRY_MS) this.#failure = undefined;
    // On the agent's own turn, nothing is even parsed.
    if (!this.turn.isPaused && !this.#failure) return this.#forward(text);
    const command = commands.parseCommand(text);
    if (!command)
      return this.toAgent('{"error":{"code":-32600,"message":"A command is JSON with an id and a method."}}');
    if (this.#isRetry(command, text)) return this.toAgent(commands.failureOf(command, PAGE_CHANGED));
    const kind = commands.kindOf(command, text);
    if (!this.turn.isPaused || kind === 'pass' || this.#finishesInput(command, text)) return this.#forward(text);
    if (
      this.#waiting.length >= LIMITS.waitingAgentCommands ||
      this.#waitingChars + text.length > LIMITS.waitingAgentChars
    )
      return this.toAgent(commands.failureOf(command, QUEUE_FULL));
    this.#waiting.push({ command, kind, text });
    this.#waitingChars += text.length;
  }

  fromBrowser(text: string): void {
    const closed = this.#waiting.length && commands.sessionOfClosedDialog(text);
    if (closed) {
      // The person answered first. An error here would crash an agent whose dialog listener has no `catch`.
      const isMoot = ({ kind, command }: Waiting): boolean =>
        kind === 'answer' && command.sessionId === closed.sessionId;
      for (const { command } of this.#waiting.filter(isMoot)) this.toAgent(commands.successOf(command));
      this.#waiting = this.#waiting.filter((waiting) => !isMoot(waiting));
    }
    this.toAgent(text);
  }

  close(): void {
    for (const unsubscribe of this.#subscriptions.splice(0)) unsubscribe();
  }

  /** A locator that starts over drops its element first, which a new action has no need to do. */
  #isRetry(command: commands.AgentCommand, text: string): boolean {
    const failure = this.#failure;
    const step = failure && commands.locatorStepOf(command, text);
    if (!step) return false;
    this.#failure = step === 'drop' ? { ...failure, droppedElement: true } : undefined;
    return step === 'check' || (step === 'find' && failure.droppedElement);
  }

  #finishesInput(command: commands.AgentCommand, text: string): boolean {
    // If nothing waits, the press has landed, and the key or button must not stay down under the person's hands.
    if (!this.#waiting.length && commands.isRelease(command, text)) return true;
    // A click that had begun is let through, because until it ends Playwright would block the person's own.
    return command.method.startsWith('Input.') && this.clock.now() - (this.#clickStartedAt ?? -Infinity) < CLICK_MS;
  }

  #forward(text: string): void {
    const isClicking = commands.isClickUnderWay(text, this.#clickStartedAt !== undefined);
    this.#clickStartedAt = isClicking ? (this.#clickStartedAt ?? this.clock.now()) : undefined;
    this.toBrowser(text);
  }

  #resume({ changed }: TurnResult): void {
    this.#waitingChars = 0;
    this.#failure = undefined;
    for (const { command, kind, text } of this.#waiting.splice(0)) {
      if (!changed || kind !== 'act') {
        this.#forward(text);
        continue;
      }
      const isRetried = commands.isRetriedAfter(command, text, this.#failure !== undefined);
      this.#failure = isRetried ? { at: this.clock.now(), droppedElement: false } : undefined;
      this.toAgent(commands.failureOf(command, PAGE_CHANGED));
    }
  }
}
