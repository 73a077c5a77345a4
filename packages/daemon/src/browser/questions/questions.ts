import { RateLimit } from '../../timing/rate-limit.js';
import { originOf, type Answer } from '../prompts/prompts.js';
import type { Tab } from '../tabs/tab.js';
import { watchAppLinks } from './app-links.js';
import { watchBlockedInput } from './blocked-input.js';
import { watchCertificates } from './certificates.js';
import { watchFederatedSignIn } from './federated-sign-in.js';
import { Guard } from './guard.js';
import { watchRequests } from './requests.js';
import { Resubmission } from './resubmission.js';
import { watchScreenModes } from './screen-modes.js';
import { NOTICES, QUESTIONS, type NoticeCode, type Topic } from './sentences.js';

const ANSWER_WAIT_MS = 60_000;
const LONGEST_DETAIL = 100;

/** What Chromium would draw outside one tab's page. Each thing is put to the person, or explained to them. */
export class Questions {
  readonly resubmission: Resubmission;
  readonly #audiences = new Set<() => boolean>();
  readonly #notices = new Map<NoticeCode, RateLimit>();
  #dropQuestion?: () => void;

  constructor(private readonly tab: Tab) {
    const guard = new Guard(tab);
    this.resubmission = new Resubmission(tab);
    watchRequests(tab, guard);
    watchAppLinks(tab, guard);
    watchFederatedSignIn(tab, guard);
    watchCertificates(tab);
    watchScreenModes(tab);
    watchBlockedInput(tab);
    tab.on('closed', () => this.#dropQuestion?.());
    tab.on('navigated', (newDocument) => newDocument && this.#dropQuestion?.());
    // Whatever a person has just done deserves an answer, however often the page has asked by itself.
    tab.input.on('dispatched', ({ eventType }) => eventType === 'mousePressed' && this.#notices.clear());
  }

  /** Whether someone who watches the tab could answer a question. */
  get hasAudience(): boolean {
    return [...this.#audiences].some((canAnswer) => canAnswer());
  }

  /** Returns a function that removes the audience. */
  addAudience(canAnswer: () => boolean): () => void {
    this.#audiences.add(canAnswer);
    return () => void this.#audiences.delete(canAnswer);
  }

  /** A page that asks on a timer gets the same notice shown once in 10 s. */
  tell(code: NoticeCode, variable?: string): void {
    const limit = this.#notices.get(code) ?? new RateLimit(0.1, 0.5);
    this.#notices.set(code, limit);
    if (!limit.take(1)) return;
    const detail = variable?.slice(0, LONGEST_DETAIL);
    this.tab.emit('notice', { code, message: NOTICES[code].replace('{detail}', () => detail ?? ''), detail });
  }

  /** Resolves with an answer that accepts. No answer in a minute, another question and a new page all count as no. */
  ask(
    topic: Topic,
    { url = this.tab.url, choices }: { url?: string; choices?: string[] } = {},
  ): Promise<Answer | undefined> {
    this.#dropQuestion?.();
    return new Promise((resolve) => {
      const settle = (answer?: Answer): void => {
        clearTimeout(timer);
        withdraw();
        resolve(answer?.accept ? answer : undefined);
      };
      const timer = setTimeout(settle, ANSWER_WAIT_MS).unref();
      const withdraw = this.tab.prompts.ask(
        { kind: 'question', origin: originOf(url), topic, message: QUESTIONS[topic], choices },
        { answer: async (answer) => settle(answer) },
      );
      this.#dropQuestion = settle;
    });
  }

  /** Takes back the open question, if it is about this. */
  withdraw(topic: Topic): void {
    const prompt = this.tab.prompts.current;
    if (prompt?.kind === 'question' && prompt.topic === topic) this.#dropQuestion?.();
  }
}
