// What the wrappers in the page's own world and the script in the isolated world say to each other, in DOM events.

/** What a page can ask of the browser that raises no event anywhere else. */
export type Need =
  | 'passkey'
  | 'geolocation'
  | 'notifications'
  | 'camera'
  | 'microphone'
  | 'clipboard-read'
  | 'midi'
  | 'idle-detection'
  | 'local-fonts'
  | 'window-management'
  | 'storage-access'
  | 'screen'
  | 'device'
  | 'payment'
  | 'share'
  | 'print';

/** `watch` lets the call go ahead, and reports it if the browser refuses. */
export type Verdict = 'allow' | 'watch' | 'refuse';

/** The names of the events. `channel` is random, so that a page cannot listen for them. */
export const eventsOf = (channel: string): { request: string; release: string; verdict(id: number): string } => ({
  request: `${channel}-request`,
  release: `${channel}-release`,
  verdict: (id) => `${channel}-verdict-${id}`,
});
