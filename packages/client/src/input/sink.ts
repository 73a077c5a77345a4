import type { Binding } from './binding.js';

const INPUT_MODES = ['text', 'decimal', 'numeric', 'tel', 'search', 'email', 'url'];

/**
 * The invisible field that holds the keyboard focus, since only a field gets compositions, pastes and a soft keyboard.
 * It follows the remote caret, where an IME then opens its candidate window.
 */
export class Sink {
  readonly field = document.createElement('input');
  #byTouch = false;
  #forced = false;

  constructor(
    private readonly binding: Binding,
    label: string,
  ) {
    const { field } = this;
    const { canvas, client } = binding;
    const attributes = {
      'aria-label': label,
      autocomplete: 'off',
      autocapitalize: 'off',
      autocorrect: 'off',
      spellcheck: 'false',
    };
    for (const [name, value] of Object.entries(attributes)) field.setAttribute(name, value);
    // iOS zooms in on a field whose text is under 16px.
    field.style.cssText =
      'position:fixed;left:0;top:0;width:1px;height:1px;margin:0;padding:0;border:0;opacity:0;pointer-events:none;font-size:16px';
    canvas.after(field);
    binding.onUnbind(() => field.remove());
    binding.onUnbind(client.on('focus', () => this.#follow()));
    binding.listen(field, 'compositionstart', () => this.#place());
    binding.listen(field, 'focus', () => this.#place());
    binding.listen(field, 'blur', () => (this.#forced = false));
  }

  focus(byTouch: boolean): void {
    this.#byTouch = byTouch;
    this.#follow();
    this.field.focus({ preventScroll: true });
  }

  /** Raises the soft keyboard. iOS allows that only while it handles a tap, and only on a fresh focus. */
  showKeyboard(): void {
    this.field.blur();
    this.#forced = true;
    this.focus(true);
  }

  #follow(): void {
    const { field } = this;
    const remote = this.binding.client.latest.focus?.field;
    const mode = remote && INPUT_MODES.includes(remote.inputMode) ? remote.inputMode : 'text';
    field.inputMode = this.#byTouch && !remote && !this.#forced ? 'none' : mode;
    // Keeps a soft keyboard from learning a password. On a desktop it would only summon a password manager.
    const type = this.#byTouch && remote?.secret ? 'password' : 'text';
    if (field.type !== type) field.type = type;
    // A phone then offers the code from a text message above its keyboard.
    field.autocomplete = this.#byTouch && remote?.autocomplete === 'one-time-code' ? 'one-time-code' : 'off';
    if (field.matches(':focus')) this.#place();
  }

  #place(): void {
    const { field, binding } = this;
    const place = binding.place();
    if (!place) return;
    const { x = 0, y = 0, height = 1 } = binding.client.latest.focus?.field?.caret ?? {};
    const within = (offset: number, size: number): number => Math.max(0, Math.min(offset, size - 1));
    // Moved by the difference, since a transformed ancestor changes what `fixed` is relative to.
    const now = field.getBoundingClientRect();
    const zoom = now.width || 1;
    field.style.left = `${parseFloat(field.style.left) + (place.x + within(x * place.scaleX, place.width) - now.x) / zoom}px`;
    field.style.top = `${parseFloat(field.style.top) + (place.y + within(y * place.scaleY, place.height) - now.y) / zoom}px`;
    field.style.height = `${Math.max(1, within(height * place.scaleY, place.height) / zoom)}px`;
  }
}
