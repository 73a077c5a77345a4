export type { StreamState, WebSocketConstructor } from './connection.js';
export type { Emitter } from './emitter.js';
export { bindInput, type InputBinding, type InputOptions } from './input/bind-input.js';
export type { StreamSettings } from './preferences.js';
export { CanvasRenderer } from './render/canvas-renderer.js';
export type { ImageUpdate, Renderer, Update } from './render/renderer.js';
export { StreamClient } from './stream-client.js';
export type {
  LatestMessages,
  PaintedFrame,
  StreamClientOptions,
  StreamEvents,
  StreamStats,
  TokenSource,
} from './stream-client.js';
export { StreamError, type StreamErrorCode } from './stream-error.js';
export { uploadFiles, type UploadOptions } from './upload.js';
