/** A token, or a function that gives a fresh one whenever one is needed. */
export type TokenSource = string | (() => string | Promise<string>);

export interface TokenHost {
  serverNow(): number;
  /** Hands a token in on the open connection. Returns false if that cannot be done. */
  renew(token: string): boolean;
}

const RENEW_BEFORE_MS = 90_000;
const LEAST_WAIT_MS = 500;
const LONGEST_WAIT_MS = 3_600_000;

/** Undefined for a token that is no JWT. */
function expiryOf(token: string | undefined): number | undefined {
  try {
    return JSON.parse(atob(token!.split('.')[1].replaceAll('-', '+').replaceAll('_', '/'))).exp * 1000 || undefined;
  } catch {
    return undefined;
  }
}

/** Holds the token, and with a function replaces it on the open connection before it expires. */
export class TokenKeeper {
  /** The one that was used last. */
  current?: string;
  #timer?: ReturnType<typeof setTimeout>;
  #runs = 0;

  constructor(
    public source: TokenSource | undefined,
    private readonly host: TokenHost,
  ) {}

  /** The token for a new connection. */
  take(): string | undefined | Promise<string | undefined> {
    const { source } = this;
    const keep = (token?: string): string | undefined => (this.current = token?.trim() || undefined);
    return typeof source === 'function' ? Promise.resolve().then(source).then(keep) : keep(source);
  }

  /** Renews at once. Resolves with whether the open connection could be handed the token. */
  async renew(): Promise<boolean> {
    const run = this.stop();
    try {
      const token = await this.take();
      return run !== this.#runs || (token !== undefined && this.host.renew(token));
    } finally {
      if (run === this.#runs) this.schedule();
    }
  }

  /** A background tab's timers may run a minute late, so a long-lived token is renewed well ahead. */
  schedule(): void {
    this.stop();
    const leftMs = (expiryOf(this.current) ?? NaN) - this.host.serverNow();
    if (typeof this.source !== 'function' || !(leftMs > 0)) return;
    const waitMs = Math.max(LEAST_WAIT_MS, leftMs / 2, leftMs - RENEW_BEFORE_MS);
    // If the function fails it is asked again, and at the expiry the new connection reports the failure.
    const renew = (): unknown => this.renew().catch(() => false);
    this.#timer = setTimeout(
      waitMs > LONGEST_WAIT_MS ? () => this.schedule() : renew,
      Math.min(waitMs, LONGEST_WAIT_MS),
    );
  }

  stop(): number {
    clearTimeout(this.#timer);
    return ++this.#runs;
  }
}
