import { setTimeout as sleep } from 'node:timers/promises';

/** When the agent may act. It waits for a person who holds control, and remembers that they were there. */
export class Turns {
  /** Whether a person has held control since the agent last looked at the page. */
  wasInterrupted = false;

  constructor({ daemon, signal, pace }) {
    Object.assign(this, { daemon, signal, pace });
    this.close = daemon.on('control-taken', () => (this.wasInterrupted = true));
  }

  /**
   * Lingers so that a watcher can follow, then waits for the agent's turn. The daemon would hold the next command
   * anyway, but Playwright's timeout would run meanwhile.
   */
  async wait(ms = 0) {
    await sleep(ms * this.pace, undefined, { signal: this.signal });
    await this.daemon.agentTurn({ signal: this.signal });
  }
}
