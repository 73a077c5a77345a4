export { findBrowser } from './browser/find-browser.js';
export type { Size } from './browser/viewport.js';
export type { DaemonOptions, StreamOptions } from './options.js';
export type { AccessOptions } from './server/access.js';
export type { Served, ServeOptions } from './server/endpoint.js';
export { createToken, type TokenOptions } from './server/tokens.js';
export { startDaemon, streamPage, type Daemon, type Stream, type StreamPageOptions } from './stream.js';
