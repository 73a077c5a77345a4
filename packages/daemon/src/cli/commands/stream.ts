import { createToken } from '../../server/tokens.js';
import { readEnvironment } from '../environment.js';
import type { StreamStatus } from '../handlers.js';
import { decimal, duration, oneOf, port } from '../values.js';
import type { Context } from './context.js';

function statusLines({ enabled, port, connected, screencasting, clients, capture }: StreamStatus): string[] {
  return [
    enabled ? `Streaming enabled on port ${port}` : 'Streaming disabled',
    `Connected: ${connected}`,
    `Screencasting: ${screencasting}`,
    `Clients: ${clients}`,
    // A daemon of an earlier release does not say.
    ...(capture ? [`Capture: ${capture.source}, since ${capture.reason}`] : []),
    ...(capture?.tabs ?? [])
      .filter(({ source }) => source !== capture.source)
      .map(({ tabId, source, reason }) => `  Tab ${tabId}: ${source}, since ${reason}`),
  ];
}

/** The commands about the stream server: whether it runs, what it sends and who may join. */
export function addStreamCommands({ program, output, ask, askEither }: Context): void {
  const printStatus = (status: StreamStatus): void => output.result(status, ...statusLines(status));

  const stream = program.command('stream').description('inspect the stream server, or turn it off and on');
  stream
    .command('status')
    .description('print the state, the port and the number of clients')
    .action(async () => printStatus(await ask('status')));
  stream
    .command('enable')
    .description('bring the server back')
    .option('--port <port>', 'the port to listen on', port)
    .action(async (flags) => printStatus(await ask('enable', flags.port)));
  stream
    .command('disable')
    .description('take the server down and leave the browser running')
    .action(async () => output.result(await ask('disable'), 'Streaming disabled'));

  const screencast = program.command('screencast').description('change the format of base frames');
  screencast
    .command('start')
    .description('send base frames in this format from now on')
    .option('--format <format>', 'jpeg or png', oneOf(['jpeg', 'png'], { jpg: 'jpeg' }), 'jpeg')
    .option('--quality <0-100>', 'the JPEG quality', decimal)
    .action(async (flags) => output.result(await ask('startScreencast', flags), `Base frames are now ${flags.format}`));
  screencast
    .command('stop')
    .description('restore the format')
    .action(async () => output.result(await ask('stopScreencast'), 'Base frames are back to their default'));

  program
    .command('token')
    .description('print a signed token')
    .requiredOption('--role <role>', 'view, control, agent or admin', oneOf(['view', 'control', 'agent', 'admin']))
    .option('--user <id>', 'who it is for, as other viewers will see')
    .option('--ttl <time>', 'how long it lasts, like 90s or 8h (default: 1h)', duration)
    .action(async ({ role, user, ttl: ttlMs }) => {
      const { secret } = readEnvironment();
      const { token } = secret
        ? { token: await createToken({ secret, session: program.opts().session, role, user, ttlMs }) }
        : await askEither('token', { role, user, ttlMs });
      output.result({ token }, token);
    });

  program
    .command('disconnect')
    .description('sign a user out, or revoke a token')
    .option('--user <id>', 'the user that a token was made for')
    .option('--token <token>', 'the token')
    .action(async (whom) => {
      const answer = await askEither('disconnect', whom);
      output.result(answer, `Connections ended: ${answer.disconnected}`);
    });
}
