/** The fixed limits. docs/security.md lists each with what happens past it. */
export const LIMITS = {
  messageBytes: 1024 * 1024,
  messagesPerSecond: 1000,
  messageBurst: 2000,
  unansweredMoves: 500,
  unansweredInput: 5000,
  queuedEvents: 2000,
  queuedEventBytes: 4 * 1024 * 1024,
  consoleLineChars: 16 * 1024,
  consoleLinesPerSecond: 500,
  consoleLineBurst: 2000,
  consoleCharsPerSecond: 128 * 1024,
  consoleCharBurst: 1024 * 1024,
  titleChars: 1024,
  urlChars: 32 * 1024,
  tabs: 100,
  viewportWidth: 7680,
  viewportHeight: 4320,
  // Node's timers overflow just above this.
  durationMs: 24 * 24 * 3600 * 1000,
} as const;
