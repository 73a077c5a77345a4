import type { LitElement, ReactiveController } from 'lit';
import type { LabelKey } from '../messages/messages.js';

type Table = Partial<Record<string, string>>;

/** What a message's placeholders stand for. */
export type Values = Record<string, string | number | undefined>;

/** Something that was worded elsewhere, in English, with the key under which a table may word it again. */
export interface Report extends Values {
  key: string;
  message: string;
}

interface LanguageHost extends LitElement {
  readonly messages: Table | undefined;
}

/** The element, and each host whose shadow root it is inside, from the nearest outwards. */
function hostsOf(element: Element): Element[] {
  const root = element.getRootNode();
  return [element, ...(root instanceof ShadowRoot ? hostsOf(root.host) : [])];
}

/** A placeholder in round brackets goes away with them when it has no value, as with an older server. */
function fill(text: string, values: Values): string {
  return text.replace(/( ?\()?\{(\w+)\}(\))?/g, (_, open = '', name: string, close = '') => {
    const value = (Object.hasOwn(values, name) ? values[name] : undefined) ?? '';
    return value === '' && open && close ? '' : open + value + close;
  });
}

/** Chooses the words: the host's own, then those of the inherited `lang`, then English. */
export class LanguageController<Key extends string = LabelKey> implements ReactiveController {
  /** The language of the translation in use, if there is one. */
  translated?: string;
  #observer?: MutationObserver;

  constructor(
    private readonly host: LanguageHost,
    private readonly en: Record<Key, string>,
    private readonly translations: Record<string, Table>,
  ) {
    host.addController(this);
  }

  hostConnected(): void {
    this.#observer = new MutationObserver(() => this.#choose());
    for (const element of hostsOf(this.host))
      this.#observer.observe(element.getRootNode(), { subtree: true, attributeFilter: ['lang'] });
    this.#choose();
  }

  hostDisconnected(): void {
    this.#observer?.disconnect();
  }

  label(key: Key, values: Values = {}): string {
    return fill(this.#lookUp(key) ?? this.en[key], values);
  }

  report(report: Report): string {
    const text = this.#lookUp(report.key);
    return text === undefined ? report.message : fill(text, report);
  }

  #lookUp(key: string): string | undefined {
    const own = this.host.messages?.[key];
    return typeof own === 'string' ? own : this.translations[this.translated ?? '']?.[key];
  }

  #choose(): void {
    const tag = hostsOf(this.host)
      .map((element) => element.closest('[lang]'))
      .find(Boolean)
      ?.getAttribute('lang');
    const language = tag?.trim().toLowerCase().split(/[-_]/)[0];
    this.translated = Object.keys(this.translations).find((known) => known === language);
    this.host.requestUpdate();
  }
}
