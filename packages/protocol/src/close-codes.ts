/** The WebSocket close codes that the daemon and the proxy use. Each comes with a reason fit to show to a person. */
export const CloseCode = {
  /** The daemon is stopping, and may be started again. */
  Shutdown: 1001,
  /** The viewer sent a message over the size limit. */
  MessageTooBig: 1009,
  /** The proxy lost the server behind it. */
  UpstreamLost: 4000,
  /** Streaming was turned off, and may be turned on again. */
  Disabled: 4001,
  /** The daemon ended because nobody used it. */
  Idle: 4002,
  /** The viewer's token expired. */
  TokenExpired: 4003,
  /** The job is over, and the stream will not come back. */
  Finished: 4004,
  /** Sent by a client or a proxy that gave up on a link, and means to come back. */
  LinkLost: 4005,
  /** The viewer's user was signed out, or its token revoked. */
  SignedOut: 4006,
} as const;
