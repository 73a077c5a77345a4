/** The fixed limits. docs/security.md lists each with what happens past it. */
export const LIMITS = {
  messageBytes: 1024 * 1024,
  messagesPerSecond: 1000,
  messageBurst: 2000,
  inputInBrowser: 500,
  unansweredMoves: 500,
  unansweredInput: 5000,
  unansweredInputPerTab: 10_000,
  unreadPongs: 1000,
  heldKeys: 64,
  queuedEvents: 2000,
  queuedEventBytes: 4 * 1024 * 1024,
  consoleLineChars: 16 * 1024,
  consoleLinesPerSecond: 500,
  consoleLineBurst: 2000,
  consoleCharsPerSecond: 128 * 1024,
  consoleCharBurst: 1024 * 1024,
  titleChars: 1024,
  hostChars: 512,
  urlChars: 32 * 1024,
  tabs: 100,
  blockedPopups: 10,
  waitingCommands: 100,
  instructionChars: 2000,
  upstreamMessageBytes: 64 * 1024 * 1024,
  videoEncoders: 4,
  filesPerUpload: 100,
  keptFiles: 10,
  runningDownloads: 50,
  downloadKeptMs: 10 * 60 * 1000,
  sameLogLinePerSecond: 10,
  sameLogLineBurst: 200,
  logFileBytes: 2 * 1024 * 1024,
  viewportWidth: 7680,
  viewportHeight: 4320,
  // Node's timers overflow just above this.
  durationMs: 24 * 24 * 3600 * 1000,
} as const;

export function describeLimit(bytes: number): string {
  return `the limit of ${Number((bytes / 2 ** 20).toPrecision(3))} MB`;
}
