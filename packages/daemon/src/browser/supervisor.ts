import { EventEmitter } from 'node:events';
import { setTimeout as sleep } from 'node:timers/promises';
import { ignore } from '../errors.js';
import { Backoff } from './backoff.js';
import type { Connection, Connector } from './connection.js';

/** Keeps a browser connection up: it relaunches or reattaches after a loss. A borrowed browser's loss is the end. */
export class Supervisor extends EventEmitter<{ connected: [Connection]; lost: []; ended: [] }> {
  connection?: Connection;
  readonly #connect: Connector;
  readonly #stopping = new AbortController();
  readonly #backoff = new Backoff();
  #connecting?: Promise<void>;

  constructor(connect: Connector) {
    super();
    this.setMaxListeners(0);
    this.#connect = connect;
  }

  /** Rejects if the browser cannot be had, since then the settings are the likely cause. */
  start(): Promise<void> {
    return (this.#connecting = this.#open());
  }

  /** The connection, for work that a person asked for and should hear the failure of. */
  require(): Connection {
    if (!this.connection) throw new Error('The browser is not connected. It is being recovered; try again shortly.');
    return this.connection;
  }

  async stop(): Promise<void> {
    this.#stopping.abort();
    await this.#connecting?.catch(ignore);
    const { connection } = this;
    this.#drop();
    await connection?.close();
  }

  async #open(): Promise<void> {
    const connection = (this.connection = await this.#connect());
    if (this.#stopping.signal.aborted) return;
    this.emit('connected', connection);
    void connection.lost.then(() => this.#recover(connection));
  }

  #drop(): void {
    if (!this.connection) return;
    this.connection = undefined;
    this.emit('lost');
  }

  async #recover(lost: Connection): Promise<void> {
    const { signal } = this.#stopping;
    if (signal.aborted) return;
    this.#drop();
    if (lost.kind === 'borrowed') return void this.emit('ended');
    await (this.#connecting = lost.close());
    while (!this.connection) {
      await sleep(this.#backoff.nextMs(), undefined, { signal }).catch(ignore);
      if (signal.aborted) return;
      await this.start().catch(ignore);
    }
  }
}
