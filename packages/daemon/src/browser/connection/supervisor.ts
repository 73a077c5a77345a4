import { setTimeout as sleep } from 'node:timers/promises';
import { Emitter } from '../../emitter.js';
import { describeError, Problem } from '../../errors.js';
import type { Log } from '../../log/log.js';
import { Backoff } from '../../timing/backoff.js';
import { BrowserGone, type Connection, type Connector } from './connection.js';

/** Keeps a browser connection up: it relaunches or reattaches after a loss. A borrowed browser's loss is the end. */
export class Supervisor extends Emitter<{ connected: [Connection]; lost: []; ended: [why?: string] }> {
  connection?: Connection;
  readonly #stopping = new AbortController();
  readonly #backoff = new Backoff();
  /** The start or the recovery that is under way. */
  #busy?: Promise<void>;

  constructor(
    private readonly connect: Connector,
    log: Log,
  ) {
    super(log);
  }

  /** Rejects if the browser cannot be had, since then the settings are the likely cause. */
  start(): Promise<void> {
    return (this.#busy = this.#open());
  }

  /** The connection, for work that a person asked for and should hear the failure of. */
  require(): Connection {
    if (!this.connection) throw new Problem('The browser is not connected. It is being recovered; try again shortly.');
    return this.connection;
  }

  /** Runs `listen` for each connection, and the function that it returns when that connection ends. */
  whileConnected(listen: (connection: Connection) => () => void): void {
    let stop: (() => void) | undefined;
    this.on('connected', (connection) => (stop = listen(connection)));
    this.on('lost', () => stop?.());
  }

  async stop(): Promise<void> {
    this.#stopping.abort();
    await Promise.allSettled([this.#busy]);
    const { connection } = this;
    this.#drop();
    await connection?.close();
  }

  async #open(): Promise<void> {
    const connection = (this.connection = await this.connect(this.log));
    if (this.#stopping.signal.aborted) return;
    this.emit('connected', connection);
    connection.lost
      .then(() => (this.#stopping.signal.aborted ? undefined : (this.#busy = this.#recover(connection))))
      .catch(this.log.unexpected('recovering the browser'));
  }

  #drop(): void {
    if (!this.connection) return;
    this.connection = undefined;
    this.emit('lost');
  }

  async #recover(lost: Connection): Promise<void> {
    const { signal } = this.#stopping;
    this.#drop();
    if (lost.kind === 'borrowed') return this.emit('ended');
    this.log.event('browser-lost', {});
    await lost.close();
    while (!this.connection) {
      await Promise.allSettled([sleep(this.#backoff.nextMs(), undefined, { signal })]);
      if (signal.aborted) return;
      try {
        await this.#open();
      } catch (error) {
        if (error instanceof BrowserGone) return this.emit('ended', error.message);
        this.log.warn('The browser could not be recovered yet', { reason: describeError(error) });
      }
    }
    this.log.event('browser-restored', {});
  }
}
