import { appSchemeOf } from './app-address.js';
import type { PageCore } from './core.js';

// `*` leaves out the schemes of apps, and also these.
const FRAME_POLICY = 'frame-src * about: blob: data: file: filesystem: chrome-extension:';

/** Stops a document from following links to apps, between the calls `guardAppLinks` and `releaseAppLinks`. */
export function watchAppLinks(core: PageCore): void {
  let guarding: AbortController | undefined;
  let hasFramePolicy = false;

  const stop = (event: Event, url: string): void => {
    const scheme = appSchemeOf(url);
    if (!scheme || event.defaultPrevented) return;
    event.preventDefault();
    core.report('app-link', { scheme });
  };
  // A link that is aimed at another frame or tab raises no `navigate` event here.
  const onClick = (event: Event): void => {
    const link = event.composedPath().find((node) => node instanceof HTMLAnchorElement);
    if (link) stop(event, link.href);
  };
  // Nor does a new frame raise one, and only a policy can stop it. The policy outlasts its element.
  const addFramePolicy = (): void => {
    if (hasFramePolicy || !document.head) return;
    hasFramePolicy = true;
    const meta = document.createElement('meta');
    Object.assign(meta, { httpEquiv: 'Content-Security-Policy', content: FRAME_POLICY });
    document.head.appendChild(meta).remove();
  };

  core.calls.guardAppLinks = () => {
    if (guarding) return;
    const { signal } = (guarding = new AbortController());
    const { navigation } = globalThis as unknown as { navigation?: EventTarget };
    const onNavigate = (event: Event): void =>
      stop(event, (event as Event & { destination: { url: string } }).destination.url);
    navigation?.addEventListener('navigate', onNavigate, { signal });
    addEventListener('click', onClick, { signal });
    addFramePolicy();
    if (hasFramePolicy || document.readyState !== 'loading') return;
    const parsing = new MutationObserver(() => {
      if (!signal.aborted) addFramePolicy();
      if (signal.aborted || hasFramePolicy || document.readyState !== 'loading') parsing.disconnect();
    });
    parsing.observe(document, { childList: true, subtree: true });
  };
  core.calls.releaseAppLinks = () => {
    guarding?.abort();
    guarding = undefined;
  };
}
