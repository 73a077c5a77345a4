import { describeError, ignore } from '../errors.js';
import type { DaemonOptions } from '../options.js';
import { SessionTaken } from './control-socket.js';
import { runDaemon } from './run.js';

process.once('message', (options: DaemonOptions & { session: string }) => {
  const report = (error?: string): unknown => process.send?.({ error }, ignore);
  runDaemon(options).then(
    () => report(),
    // When two commands start the same session at once, the loser's command goes to the winner.
    (error: unknown) => report(error instanceof SessionTaken ? undefined : describeError(error)),
  );
});
