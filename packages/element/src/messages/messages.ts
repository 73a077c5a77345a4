import type { en } from './en.js';

/** The key of a string that the element words itself. */
export type LabelKey = keyof typeof en;

/** The key of a string that arrives in English, from the server or the client, and is shown so unless a table has it. */
export type ReportKey =
  | `notice-${'tab-blocked' | 'passkey-unavailable' | 'app-link-blocked' | 'location-unavailable' | 'notifications-unavailable' | 'camera-unavailable' | 'permission-refused' | 'screen-unavailable' | 'device-unavailable' | 'payment-unavailable' | 'share-unavailable' | 'print-unavailable' | 'file-system-unavailable' | 'certificate-unavailable' | 'federated-sign-in-unavailable' | 'pointer-lock-unavailable' | 'clipboard-read-refused' | 'sign-in-cancelled' | 'resubmit-unconfirmed' | 'full-screen' | 'sound-unavailable' | 'browser-too-old' | 'popup-blocked' | 'popup-unseen' | 'tab-asking' | 'tab-limit' | 'control-idle' | 'not-in-control' | 'input-dropped' | 'copy-in-pdf' | 'copy-not-text' | 'copy-failed' | 'paste-too-slow' | 'paste-failed' | 'drop-failed' | 'navigate-failed' | 'history-failed' | 'tab-failed' | 'watch-failed' | 'open_popup-failed' | 'menu_action-failed' | 'control_action-failed'}`
  | `error-${'sound' | 'upload' | 'clipboard' | 'address' | 'unreachable' | 'refused' | 'disconnected'}`
  | `question-${'resubmit' | 'account' | 'unblock'}`
  | 'download-failed'
  | 'picker';

/** Every string that the element shows or gives to a screen reader. A name in braces stands for a value. */
export type Messages = Record<LabelKey | ReportKey, string>;
