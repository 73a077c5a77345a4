import type { PageCore } from './core.js';
import { eventsOf, type Verdict } from './request-channel.js';

/** Carries requests from the wrappers in the page's own world to the daemon, and its verdicts back. */
export function watchRequests(core: PageCore): void {
  let events: ReturnType<typeof eventsOf> | undefined;

  const relay = (event: Event): void => {
    const { detail } = event as CustomEvent<unknown>;
    if (typeof detail !== 'string' || detail.length > 100) return;
    const [need, id] = detail.split(' ');
    // This tells the wrapper that someone has heard it.
    event.preventDefault();
    core.report('request', { need, id: id ? Number(id) : undefined });
  };
  const subscribe = (): void => events && addEventListener(events.request, relay);
  // `document.open()` removes every listener.
  new MutationObserver(subscribe).observe(document, { childList: true });

  core.calls.relayRequests = (channel: string) => {
    events = eventsOf(channel);
    subscribe();
  };
  core.calls.releaseRequests = () => {
    if (!events) return;
    removeEventListener(events.request, relay);
    dispatchEvent(new Event(events.release));
    events = undefined;
  };
  core.calls.giveVerdict = (channel: string, id: number, verdict: Verdict) =>
    dispatchEvent(new CustomEvent(eventsOf(channel).verdict(id), { detail: verdict }));
  core.calls.isGranted = async (name: PermissionName) => {
    // A name that this browser does not know is rejected, and has not been granted.
    const [query] = await Promise.allSettled([navigator.permissions.query({ name })]);
    return query.status === 'fulfilled' && query.value.state === 'granted';
  };
}
