import { EventEmitter } from 'node:events';
import type { ClientMessages, Prompt } from '@browser-stream/protocol';
import type { Tab } from '../tab.js';
import type { Tabs } from '../tabs.js';

export type Answer = ClientMessages['prompt_answer'];
type Question = Prompt extends infer Each ? (Each extends Prompt ? Omit<Each, 'id'> : never) : never;

/** What to do with an answer. Only a file prompt takes files. */
export interface Responder {
  answer(answer: Answer): unknown;
  setFiles?(paths: string[], sizes: number[]): Promise<void>;
}

interface Pending extends Responder {
  tab: Tab;
  prompt: Prompt;
}

/** The name by which a prompt's page is shown. */
export function originOf(url: string): string {
  if (!URL.canParse(url)) return 'This page';
  const { origin, protocol } = new URL(url);
  return origin === 'null' ? `A page on ${protocol}` : origin;
}

/** The questions that are waiting for a person, at most one of each kind for each tab. */
export class Prompts extends EventEmitter<{ change: [] }> {
  #pending: Pending[] = [];
  #asked = 0;

  constructor(private readonly tabs: Tabs) {
    super();
    tabs.on('active', () => this.emit('change'));
    tabs.on('removed', (tab) => this.#remove((pending) => pending.tab === tab));
  }

  /** The one to show. A dialog counts in any tab, since it also stops the tabs that share its process. */
  get current(): Prompt | undefined {
    const own = this.#pending.filter(({ tab }) => tab === this.tabs.active);
    const isDialog = ({ prompt }: Pending): boolean => prompt.kind === 'dialog';
    return (own.find(isDialog) ?? own.at(-1) ?? this.#pending.find(isDialog))?.prompt;
  }

  find(id: number): Pending | undefined {
    return this.#pending.find(({ prompt }) => prompt.id === id);
  }

  /** Returns a function that withdraws the question. */
  ask(tab: Tab, question: Question, responder: Responder): () => void {
    const pending = { ...responder, tab, prompt: { ...question, id: ++this.#asked } };
    this.#pending = [
      ...this.#pending.filter((other) => other.tab !== tab || other.prompt.kind !== question.kind),
      pending,
    ];
    this.emit('change');
    return () => this.#remove((other) => other === pending);
  }

  withdraw(tab: Tab, kind: Prompt['kind']): void {
    this.#remove((pending) => pending.tab === tab && pending.prompt.kind === kind);
  }

  /** A late answer, to a question that someone else has dealt with, does nothing. */
  async answer(answer: Answer): Promise<void> {
    const pending = this.find(answer.id);
    this.#remove((other) => other === pending);
    await pending?.answer(answer);
  }

  #remove(matches: (pending: Pending) => boolean): void {
    if (!this.#pending.some(matches)) return;
    this.#pending = this.#pending.filter((pending) => !matches(pending));
    this.emit('change');
  }
}
