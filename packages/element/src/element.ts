import type { StreamClient, StreamError, TokenSource } from '@browser-stream/client';
import { clampMaxFps } from '@browser-stream/protocol';
import { html, LitElement, nothing, type CSSResultGroup } from 'lit';
import { property } from 'lit/decorators/property.js';
import { styles } from './element.styles.js';
import { AgentController } from './controllers/agent.js';
import { BoxController } from './controllers/box.js';
import { ConnectionController } from './controllers/connection.js';
import { ControlController } from './controllers/control.js';
import { FindController } from './controllers/find.js';
import { FocusController } from './controllers/focus.js';
import { GestureController } from './controllers/gestures.js';
import { HandoffController } from './controllers/handoff.js';
import { HintsController } from './controllers/hints.js';
import { InputController } from './controllers/input.js';
import { LanguageController } from './controllers/language.js';
import { MenuController } from './controllers/menu.js';
import { PromptController } from './controllers/prompt.js';
import { RewindController } from './controllers/rewind.js';
import { SizeController } from './controllers/size.js';
import { ShortcutsController } from './controllers/shortcuts.js';
import { SoundController } from './controllers/sound.js';
import { ToolbarController } from './controllers/toolbar.js';
import { TouchBarController } from './controllers/touch-bar.js';
import { TrayController } from './controllers/tray.js';
import { TypingController } from './controllers/typing.js';
import { VisibilityController } from './controllers/visibility.js';
import { ZoomController } from './controllers/zoom.js';
import { announce, type ElementState } from './events.js';
import { en } from './messages/en.js';
import type { Messages } from './messages/messages.js';
import { translations } from './messages/translations.js';
import { words } from './views/parts.js';
import { reportOf, say } from './views/say.js';
import { obstacleOf, recordingView, roleView, statusView } from './views/status.js';
import { tabHints } from './views/tabs.js';
import { smallStyles } from './views/small.styles.js';
import { toolStyles } from './views/tools.styles.js';
import { turnStyles } from './views/turns.styles.js';
import { viewStyles } from './views/views.styles.js';

const keyword = (text: string | null): string | undefined => text?.trim().toLowerCase() || undefined;
const classes = (flags: Record<string, unknown>): string =>
  Object.keys(flags)
    .filter((name) => flags[name])
    .join(' ');
// Keys that are pressed in the toolbar or a prompt are not the host page's shortcuts either.
const keepInside = (event: Event): void => event.stopPropagation();

/**
 * Shows a remote browser's tab, and lets a person take it over.
 *
 * @tag browser-stream
 *
 * @attr {'idle' | 'connecting' | 'live' | 'reconnecting' | 'closed'} state - Set by the element to its state.
 *
 * @fires {CustomEvent<PaintedFrame>} stream-frame - A picture was painted.
 * @fires {CustomEvent<{ state: ElementState }>} stream-state - The state changed.
 * @fires {CustomEvent} stream-status - The server sent its status.
 * @fires {CustomEvent} stream-tabs - The list of tabs changed.
 * @fires {CustomEvent} stream-url - The remote page navigated.
 * @fires {CustomEvent} stream-console - The remote page logged a line or threw.
 * @fires {CustomEvent<StreamError>} stream-error - Something failed.
 * @fires {CustomEvent<PromptDetail>} stream-prompt - The page asks for something; cancel it to draw your own prompt.
 * @fires {CustomEvent} stream-download - A download changed; cancel it to offer the file yourself.
 * @fires {CustomEvent} stream-notice - The server has something to tell the person; cancel it to show it yourself.
 * @fires {CustomEvent<HandoffDetail>} stream-handoff - A request for help changed; cancel it to draw your own.
 * @fires {CustomEvent<ControlDetail>} stream-control - Control changed hands, or someone came or went; cancel it to draw your own.
 * @fires {CustomEvent} stream-agent - The agent acted or spoke; cancel it to draw that yourself.
 *
 * @slot idle - Replaces the view shown while there is no `src`.
 * @slot connecting - Replaces the view shown until the first picture.
 * @slot failed - Replaces the view shown while no connection can be made.
 * @slot reconnecting - Replaces the view shown over the last picture after a connection is lost.
 * @slot waiting - Replaces the view shown while the server has no browser.
 * @slot tab-closed - Replaces the view shown when the tab that `tab` names is not open.
 * @slot finished - Replaces the view shown when the job was closed with a reason.
 * @slot closed - Replaces the view shown once the element has stopped trying.
 * @slot ok-label - Rewords the OK button; every other label has a `-label` slot like it.
 *
 * @csspart screen - The canvas.
 * @csspart stage - The box in which the canvas is centred.
 * @csspart status - The layer that holds the connection views.
 * @csspart toolbar - The tabs and the address row.
 * @csspart tab - One tab.
 * @csspart address - The address field.
 * @csspart button - Any button.
 * @csspart sound - The button that turns the sound on and off.
 * @csspart timeline - The bar for rewinding, on a stream that keeps history.
 * @csspart follow - The button that returns to following the agent.
 * @csspart view-only - The badge of a viewer whose token only lets it watch.
 * @csspart touch-bar - The buttons for typing, pasting and copying by touch.
 * @csspart keyboard-button - The button that raises a phone's keyboard.
 * @csspart prompt - Any prompt.
 * @csspart dialog - A page dialog, a sign-in or a request for files.
 * @csspart listbox - A select's list.
 * @csspart option - One option in that list.
 * @csspart picker - A date, time or colour picker.
 * @csspart find - The bar for finding text in the page.
 * @csspart menu - The context menu.
 * @csspart suggestions - A field's list of suggestions.
 * @csspart tooltip - The page's tooltip.
 * @csspart download - An offered download.
 * @csspart notice - A notice.
 * @csspart handoff - The request for help.
 * @csspart control - Who holds control and who else is there, with the button to take over or hand back.
 * @csspart agent-pointer - The agent's pointer.
 * @csspart caption - What the agent is doing or has said.
 * @csspart recording - The badge shown while the tab is recorded.
 *
 * @cssprop --browser-stream-accent - The colour of main buttons, highlights and focus rings.
 * @cssprop --browser-stream-accent-text - The colour of text on the accent.
 * @cssprop --browser-stream-background - The colour around the picture.
 * @cssprop --browser-stream-surface - The colour of the toolbar and of cards.
 * @cssprop --browser-stream-text - The colour of text.
 * @cssprop --browser-stream-font - The font, as a `font` shorthand or a list of families.
 * @cssprop --browser-stream-radius - The corner radius of cards.
 */
export class BrowserStreamElement extends LitElement {
  /** @internal */
  static override styles: CSSResultGroup = [styles, viewStyles, turnStyles, toolStyles, smallStyles];

  /** The stream's address, with any settings in its query. */
  @property() src: string | undefined;

  /** A token, or as a property a function that gives a fresh one for each connection. */
  @property() token: TokenSource | undefined;

  /** How pictures are paced; when unset, as `src` says, or else `auto`, the best that the server has. */
  @property({ converter: keyword }) pacing: 'auto' | 'ack' | 'push' | undefined;

  /** The most pictures a second, from 1 to 120, or 0 for no cap. */
  @property({ attribute: 'max-fps', converter: clampMaxFps }) maxFps: number | undefined;

  /** Sends no input. */
  @property({ attribute: 'view-only', type: Boolean, reflect: true }) viewOnly = false;

  /** Shows tabs, the address bar, back, forward, reload and full screen. */
  @property({ type: Boolean, reflect: true }) controls = false;

  /** Draws neither the agent's pointer nor its captions. */
  @property({ attribute: 'hide-agent', type: Boolean, reflect: true }) hideAgent = false;

  /** Plays the page's sound. */
  @property({ type: Boolean, reflect: true }) sound = false;

  /** The id of a tab to stay on; without it, the element follows the agent. */
  @property() tab: string | undefined;

  /** Whether the picture is scaled to the element (`contain`) or the remote viewport is sized to it (`resize`). */
  @property({ converter: (text) => keyword(text) ?? 'contain' }) fit: 'contain' | 'resize' = 'contain';

  /** Replaces any of the strings, whatever the language. The rest follow the inherited `lang`. */
  @property({ attribute: false }) messages: Partial<Messages> | undefined;

  /** @internal */
  readonly language: LanguageController = new LanguageController(this, en, translations);

  readonly #visibility = new VisibilityController(this);
  readonly #box = new BoxController(this);
  readonly #zoom = new ZoomController(this);
  readonly #gestures = new GestureController(this, this.#zoom);
  readonly #size = new SizeController(
    this,
    () => this.fit === 'resize',
    () => this.#zoom.scale,
  );
  readonly #tray = new TrayController(this);
  readonly #control = new ControlController(this, () => this.focus());
  readonly #handoff = new HandoffController(this, this.#control);
  readonly #agent = new AgentController(this);
  readonly #input = new InputController(this, (error) => this.#report(error));
  readonly #touchBar = new TouchBarController(this, this.#input);
  readonly #sound = new SoundController(this, (error) => this.#report(error));
  readonly #rewind = new RewindController(this);
  readonly #toolbar = new ToolbarController(this);
  readonly #find = new FindController(this);
  readonly #hints = new HintsController(this);
  readonly #menu = new MenuController(this, this.#find, (error) => this.#report(error));
  readonly #typing = new TypingController(this);
  readonly #prompt = new PromptController(this, this.#typing, () => this.focus());
  readonly #connection: ConnectionController = new ConnectionController(
    this,
    () => ({
      pacing: this.pacing ?? undefined,
      maxFps: this.maxFps,
      paused: !this.#visibility.visible,
      viewSize: this.#size.viewSize,
      tab: this.tab ?? undefined,
    }),
    [
      this.#box,
      this.#zoom,
      this.#gestures,
      this.#touchBar,
      this.#size,
      this.#tray,
      this.#handoff,
      this.#control,
      this.#agent,
      this.#input,
      this.#prompt,
      this.#sound,
      this.#rewind,
      this.#toolbar,
      this.#find,
      this.#hints,
      this.#menu,
    ],
  );

  constructor() {
    super();
    new ShortcutsController(this, this.#find);
    // Last, so that it acts once the input is bound and a prompt has had its turn at the focus.
    new FocusController(this);
  }

  /** The client underneath, while there is a `src`. */
  get client(): StreamClient | undefined {
    return this.#connection.client;
  }

  /** The state of the connection, which the `state` attribute reflects. */
  get state(): ElementState {
    return this.#connection.state;
  }

  /** Sends the keyboard to the remote page, or to its prompt while one is open. */
  override focus(options?: FocusOptions): void {
    if (!this.#prompt.focus() && !this.#input.focus()) super.focus(options);
  }

  /** @internal */
  override connectedCallback(): void {
    super.connectedCallback();
    this.setAttribute('state', this.state);
  }

  /** @internal */
  protected override render(): unknown {
    const input = this.#input;
    const obstructed = Boolean(obstacleOf(this.#connection));
    const frame = {
      frame: true,
      resizes: this.fit === 'resize',
      short: this.#box.isShort,
      asked: this.#handoff.isShown,
    };
    const { at: pastTime, isGap = false } = this.client?.latest.timeline ?? {};
    const stage = {
      past: Boolean(pastTime),
      gap: isGap,
      stage: true,
      zoomed: this.#zoom.scale > 1,
      obstructed,
      blank: !this.#connection.ratio,
      pointed: input.pointed,
      held: Boolean(this.client?.holdsControl),
    };
    // A request for help shows these things in its own bar.
    const control = this.#handoff.isShown ? nothing : this.#control.render(!this.controls);
    // A screen reader must not read English by the rules of a language that has no table.
    const lang = this.language.translated || this.messages ? nothing : 'en';
    return html`<div
      class=${classes(frame)}
      lang=${lang}
      @pointerdown=${{ handleEvent: input.notePointer, capture: true }}
      @keydown=${keepInside}
      @keyup=${keepInside}
      @keypress=${keepInside}
    >
      ${this.controls ? this.#toolbar.render(control, this.#sound.render(true)) : nothing} ${this.#handoff.render()}
      <div class=${classes(stage)} part="stage" @click=${this.#control.noteClick} @focusout=${input.noteFocusLeft}>
        <canvas part="screen" role="img" aria-label=${say('picture')}></canvas>
        <div class="ring" aria-hidden="true"><span>${words('leave-hint')}</span></div>
        ${this.hideAgent || stage.held || obstructed ? nothing : this.#agent.render()}
        ${this.controls ? nothing : control}
        <div class="badges" aria-live="polite">
          ${this.controls ? nothing : tabHints(this)} ${roleView(this.client)} ${recordingView(this.client)}
          ${this.#zoom.render()} ${this.controls ? nothing : this.#sound.render(false)}
        </div>
        ${this.#touchBar.render()} ${input.render()} ${statusView(this.#connection)} ${this.#tray.render()}
        ${this.#find.render()} ${this.#hints.render()} ${this.#menu.render()} ${this.#prompt.render()}
      </div>
      ${this.#rewind.render()}
    </div>`;
  }

  #report(error: StreamError): void {
    this.#tray.notify(reportOf(error));
    announce(this, 'stream-error', error);
  }
}
