import type { Rect } from '@browser-stream/protocol';

/** What the parts of the page script share. */
export interface PageCore {
  /** The functions that the daemon may call, by name. */
  calls: Record<string, (...args: never[]) => unknown>;
  report(type: string, detail?: object): void;
  /** Hears real events before the page does. */
  listen<Type extends keyof WindowEventMap>(types: Type[], listener: (event: WindowEventMap[Type]) => void): void;
  /** As `listen`, but after the page's own listeners, and only if they did not cancel the event. It may cancel it. */
  listenLast<Type extends keyof WindowEventMap>(types: Type[], listener: (event: WindowEventMap[Type]) => void): void;
  /** Whether a person is acting in this tab. At other times the script must change nothing. */
  personIsActing: boolean;
  /** Called when a closed shadow root has been opened to us. */
  onReveal: (() => void)[];
  /** The focused element, inside any shadow roots. */
  active(): Element | null;
  /** Whether the focused element is a frame, so that keys go to a document inside this one. */
  focusIsInFrame(): boolean;
  /** Whether keys go to this frame rather than to another. */
  hasKeyboard(): boolean;
  /** Where a box is on the screen, which a pinch zoom shifts. */
  onScreen(box: Rect): Rect;
  isTextField(element: Element | null): element is HTMLInputElement | HTMLTextAreaElement;
}

export function createCore(send: (json: string) => void): PageCore {
  const subscriptions: (() => void)[] = [];
  const closedRoots = new WeakMap<Element, ShadowRoot | undefined>();
  const mayHostShadow = /-|^(div|span|p|section|article|aside|header|footer|main|nav|blockquote|h\d)$/;
  let possibleHost: Element | undefined;

  const core: PageCore = {
    calls: {
      nextFrame: () => new Promise(requestAnimationFrame),
      possibleHost: () => possibleHost,
      setPersonIsActing: (acting: boolean) => (core.personIsActing = acting),
      reveal(root: ShadowRoot) {
        closedRoots.set(root.host, root);
        core.onReveal.forEach((listener) => listener());
      },
    },
    personIsActing: false,
    onReveal: [],
    report: (type, detail) => send(JSON.stringify({ type, ...detail })),
    listen(types, listener) {
      const filtered = (event: Event): unknown => event.isTrusted && listener(event as never);
      const subscribe = (): void =>
        types.forEach((type) => addEventListener(type, filtered, { capture: true, passive: true }));
      subscriptions.push(subscribe);
      subscribe();
    },
    listenLast(types, listener) {
      core.listen(types, (event) => {
        // The page may stop the event at any node, so the listener goes on each, behind those that are there.
        const done = new AbortController();
        const path = event.composedPath();
        const ifLast = (heard: Event): void => {
          const isLast = heard.cancelBubble || heard.currentTarget === path.at(-1);
          if (heard === event && isLast && !event.defaultPrevented) listener(event);
        };
        for (const node of path) node.addEventListener(event.type, ifLast, { signal: done.signal });
        setTimeout(() => done.abort());
      });
    },
    active() {
      let element = document.activeElement;
      for (let inner; element && (inner = (element.shadowRoot ?? closedRoots.get(element))?.activeElement);)
        element = inner;
      // Only the daemon can see into a closed root, so it is asked to look.
      if (element && !element.shadowRoot && !closedRoots.has(element) && mayHostShadow.test(element.localName)) {
        closedRoots.set((possibleHost = element), undefined);
        core.report('closed-shadow-root');
      }
      return element;
    },
    focusIsInFrame: () => /^i?frame$/.test(core.active()?.localName ?? ''),
    hasKeyboard: () => document.hasFocus() && !core.focusIsInFrame(),
    onScreen({ x, y, width, height }) {
      const { offsetLeft = 0, offsetTop = 0 } = visualViewport ?? {};
      return {
        x: Math.round(x - offsetLeft),
        y: Math.round(y - offsetTop),
        width: Math.round(width),
        height: Math.round(height),
      };
    },
    isTextField: (element): element is HTMLInputElement =>
      element instanceof HTMLTextAreaElement ||
      (element instanceof HTMLInputElement && /^(text|search|email|url|tel|number|password)$/.test(element.type)),
  };
  // `document.open()` removes every listener, ours too. Adding one that is still there does nothing.
  new MutationObserver(() => subscriptions.forEach((subscribe) => subscribe())).observe(document, { childList: true });
  return core;
}
