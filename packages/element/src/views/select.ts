import type { StreamClient } from '@browser-stream/client';
import type { Prompt } from '@browser-stream/protocol';
import { html } from 'lit';
import type { PromptDetail } from '../events.js';
import { anchor, type PromptView, type View } from './parts.js';

type SelectPrompt = Prompt & { kind: 'select' };
type Option = SelectPrompt['options'][number];

const TYPE_AHEAD_MS = 1000;
const STEPS: Record<string, number> = {
  ArrowDown: 1,
  ArrowUp: -1,
  PageDown: 10,
  PageUp: -10,
  End: Infinity,
  Home: -Infinity,
};

/** A select's list. The highlight is moved in the DOM directly, so that thousands of options are rendered once. */
export class SelectView implements PromptView {
  readonly #enabled: Option[];
  #view?: View;
  #list?: HTMLElement;
  #active?: Option;
  #typed = '';
  #typedAt = 0;

  constructor(
    private readonly prompt: SelectPrompt,
    private readonly detail: PromptDetail,
    private readonly client: StreamClient,
  ) {
    this.#enabled = prompt.options.filter((option) => !option.disabled);
  }

  opened(root: HTMLElement): void {
    this.#list = root.querySelector<HTMLElement>('[role=listbox]')!;
    anchor(this.#list, this.prompt.rect, this.client);
    this.#highlight(this.#enabled.find(({ index }) => index === this.prompt.selectedIndex));
  }

  render(): View {
    return (this.#view ??= html`<div class="prompt">
      <div class="shield" @pointerdown=${this.detail.cancel}></div>
      <div
        class="card popup list"
        part="prompt listbox"
        role="listbox"
        tabindex="0"
        data-focus
        aria-label=${this.prompt.label || 'Options'}
        @keydown=${this.#onKey}
        @click=${this.#onClick}
      >
        ${this.#renderGroups()}
      </div>
    </div>`);
  }

  #renderGroups(): View {
    const runs: Option[][] = [];
    for (const option of this.prompt.options) {
      const run = runs.at(-1);
      if (run && run[0].group === option.group) run.push(option);
      else runs.push([option]);
    }
    return runs.map((run) => {
      const [{ group }] = run;
      const options = run.map(
        ({ index, label, disabled }) =>
          html`<div id="option-${index}" part="option" role="option" aria-selected="false" aria-disabled=${disabled}>
            ${label}
          </div>`,
      );
      return group === undefined
        ? options
        : html`<div role="group" aria-label=${group}><strong aria-hidden="true">${group}</strong>${options}</div>`;
    });
  }

  #highlight(option: Option | undefined): void {
    const list = this.#list;
    const row = list?.querySelector<HTMLElement>(`#option-${option?.index}`);
    if (!list || !row) return;
    this.#active = option;
    list.querySelector('[aria-selected=true]')?.setAttribute('aria-selected', 'false');
    row.setAttribute('aria-selected', 'true');
    list.setAttribute('aria-activedescendant', row.id);
    // `scrollIntoView` would scroll the host page too.
    list.scrollTop = Math.min(
      row.offsetTop,
      Math.max(list.scrollTop, row.offsetTop + row.offsetHeight - list.clientHeight),
    );
  }

  readonly #onClick = ({ target }: Event): void => {
    const option = this.#enabled.find(({ index }) => `option-${index}` === (target as HTMLElement).id);
    if (option) this.detail.accept({ index: option.index });
  };

  readonly #onKey = (event: KeyboardEvent): void => {
    const { key, timeStamp } = event;
    const enabled = this.#enabled;
    const at = this.#active ? enabled.indexOf(this.#active) : -1;
    if (timeStamp - this.#typedAt > TYPE_AHEAD_MS) this.#typed = '';
    if (key in STEPS) {
      this.#highlight(enabled[Math.max(0, Math.min(enabled.length - 1, at + STEPS[key]))]);
    } else if (key === 'Enter' || key === 'Tab' || key === 'Escape' || (key === ' ' && !this.#typed)) {
      if (this.#active && key !== 'Escape') this.detail.accept({ index: this.#active.index });
      else this.detail.cancel();
    } else if (key.length === 1 && !event.ctrlKey && !event.metaKey) {
      // The same letter again steps through the options that start with it.
      if (this.#typed !== key.toLowerCase()) this.#typed += key.toLowerCase();
      this.#typedAt = timeStamp;
      const from = Math.max(0, this.#typed.length === 1 ? at + 1 : at);
      this.#highlight(
        [...enabled.slice(from), ...enabled].find(({ label }) => label.toLowerCase().startsWith(this.#typed)),
      );
    } else {
      return;
    }
    event.preventDefault();
  };
}
