import type { Role } from './extension-messages.js';
import type { ClientMessage, ServerMessage } from './messages.js';

/** Every extension, by versioned name. */
export const EXTENSIONS = [
  'window.1',
  'tiles.1',
  'video.1',
  'view.1',
  'heartbeat.1',
  'notices.1',
  'text.1',
  'cursor.1',
  'prompts.1',
  'files.1',
  'navigation.1',
  'resize.1',
  'handoff.1',
] as const;
/** The versioned name of an extension. */
export type Extension = (typeof EXTENSIONS)[number];

type MessageType = ClientMessage['type'] | ServerMessage['type'];

const EXTENSION_OF: Partial<Record<MessageType, Extension>> = {
  refresh: 'tiles.1',
  video_status: 'video.1',
  view: 'view.1',
  ping: 'heartbeat.1',
  pong: 'heartbeat.1',
  notice: 'notices.1',
  input_text: 'text.1',
  focus: 'text.1',
  clipboard: 'text.1',
  cursor: 'cursor.1',
  prompt: 'prompts.1',
  prompt_answer: 'prompts.1',
  upload: 'files.1',
  upload_urls: 'files.1',
  download: 'files.1',
  navigate: 'navigation.1',
  history: 'navigation.1',
  tab: 'navigation.1',
  navigation: 'navigation.1',
  resize: 'resize.1',
  handoff: 'handoff.1',
  handoff_action: 'handoff.1',
};

const CONTROL_EXTENSIONS: readonly Extension[] = ['text.1', 'files.1', 'resize.1'];
// These affect only the sender's own stream. An allow-list, so that a new message is closed until it is listed.
const VIEW_MAY_SEND: readonly string[] = ['ack', 'config', 'ping', 'view', 'refresh'];

/** Whether a connection with these grants carries a type of message. Base messages need no grant. */
export function isGranted(granted: readonly string[], type: MessageType): boolean {
  const extension = EXTENSION_OF[type];
  return !extension || granted.includes(extension);
}

/** The extensions that a role can be granted. */
export function extensionsFor(role: Role): Extension[] {
  return EXTENSIONS.filter((name) => role === 'control' || !CONTROL_EXTENSIONS.includes(name));
}

/** Whether a role may send a type of message. */
export function maySend(role: Role, type: string): boolean {
  return role === 'control' || VIEW_MAY_SEND.includes(type);
}
