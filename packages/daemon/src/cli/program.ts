import { createRequire } from 'node:module';
import { resolve } from 'node:path';
import { Command } from 'commander';
import { parseAddress } from '../address.js';
import { createToken } from '../server/tokens.js';
import { startInBackground } from './background.js';
import { NoSuchSession, proxySocketName, sendCommand } from './control-socket.js';
import { readEnvironment } from './environment.js';
import { optionsOf, withDaemonFlags, withServerFlags } from './flags.js';
import type { Addresses, Handlers, StreamStatus } from './handlers.js';
import type { Output } from './output.js';
import { decimal, duration, oneOf, port, sessionName, wholeNumber } from './values.js';

const { version } = createRequire(import.meta.url)('../../package.json') as { version: string };

const HELP_FOOTER = `
Examples:
  browser-stream open example.com           start in the background and print the viewer's address
  browser-stream serve --cdp 9222           stream a browser that an agent already runs
  browser-stream token --role view          make a token for someone who may only watch

Variables (a flag beats a variable):
  AGENT_BROWSER_STREAM_PORT, AGENT_BROWSER_STREAM_QUALITY, AGENT_BROWSER_STREAM_MAX_WIDTH,
  AGENT_BROWSER_STREAM_MAX_HEIGHT, AGENT_BROWSER_EXECUTABLE_PATH, AGENT_BROWSER_ARGS,
  AGENT_BROWSER_IDLE_TIMEOUT_MS, BROWSER_STREAM_SECRET`;

function addressLines({ viewerUrl, src }: Addresses): string[] {
  if (!viewerUrl) return ['Streaming is disabled. Turn it on with "browser-stream stream enable".'];
  const hint = src?.includes('token=')
    ? []
    : ['Every viewer needs ?token=, from "browser-stream token --role control".'];
  return [`Viewer:  ${viewerUrl}`, `src:     ${src}`, ...hint];
}

function statusLines({ enabled, port, connected, screencasting, clients }: StreamStatus): string[] {
  return [
    enabled ? `Streaming enabled on port ${port}` : 'Streaming disabled',
    `Connected: ${connected}`,
    `Screencasting: ${screencasting}`,
    `Clients: ${clients}`,
  ];
}

export function createProgram(output: Output): Command {
  const program = new Command('browser-stream')
    .description('Streams a Chromium tab to viewers, who can watch it and take over.')
    .version(version)
    .option('--session <name>', 'which daemon to start or talk to', sessionName, 'default')
    .option('--json', 'print the result as JSON')
    .configureHelp({ showGlobalOptions: true })
    .configureOutput({ outputError: () => {} })
    .exitOverride()
    .addHelpText('after', HELP_FOOTER);

  const ask = <Name extends keyof Handlers>(
    name: Name,
    argument?: Parameters<Handlers[Name]>[0],
  ): Promise<Awaited<ReturnType<Handlers[Name]>>> =>
    sendCommand(program.opts().session, { name, argument }) as Promise<Awaited<ReturnType<Handlers[Name]>>>;
  /** For the commands that a proxy takes too. A daemon of that name comes first. */
  const askEither: typeof ask = (name, argument) =>
    ask(name, argument).catch(async (error: unknown) => {
      if (!(error instanceof NoSuchSession)) throw error;
      const answer = sendCommand(proxySocketName(program.opts().session), { name, argument });
      return answer.catch((second: unknown) =>
        Promise.reject(second instanceof NoSuchSession ? error : second),
      ) as never;
    });
  const printStatus = (status: StreamStatus): void => output.result(status, ...statusLines(status));

  withDaemonFlags(program.command('serve [url]').description('run the daemon in the foreground')).action(
    async (url: string | undefined, _flags, command: Command) => {
      // Playwright and sharp are slow to load, and most commands need neither.
      const { runDaemon } = await import('./run.js');
      const addresses = await runDaemon({ ...optionsOf(command), url });
      output.result(addresses, ...addressLines(addresses));
    },
  );

  withDaemonFlags(
    program.command('open <url>').description('navigate, first starting a background daemon if there is none'),
  ).action(async (url: string, _flags, command: Command) => {
    parseAddress(url);
    const opened = await ask('open', url).catch(async (error: unknown) => {
      if (!(error instanceof NoSuchSession)) throw error;
      await startInBackground(optionsOf(command));
      return ask('open', url).catch(async (error: unknown) => {
        await ask('close');
        throw error;
      });
    });
    output.result(opened, `Opened:  ${opened.url}`, `Title:   ${opened.title}`, ...addressLines(opened));
  });

  program
    .command('close')
    .description('end the daemon, and its browser if it launched one')
    .action(async () => output.result(await askEither('close'), 'Closed'));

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

  const pixels = wholeNumber(1, 65_535);
  program
    .command('set')
    .description('change a setting of the browser')
    .command('viewport')
    .description('resize the page')
    .argument('<width>', 'in CSS pixels', pixels)
    .argument('<height>', 'in CSS pixels', pixels)
    .action(async (width: number, height: number) =>
      output.result(await ask('setViewport', { width, height }), `The viewport is ${width}x${height}`),
    );

  program
    .command('get')
    .description('print a fact about the browser')
    .command('cdp-url')
    .description('print the address by which an agent or a test drives it')
    .action(async () => {
      const answer = await ask('cdpUrl');
      output.result(answer, answer.cdpUrl);
    });

  program
    .command('token')
    .description('print a signed token')
    .requiredOption('--role <role>', 'view or control', oneOf(['view', 'control']))
    .option('--ttl <time>', 'how long it lasts, like 90s or 8h (default: 1h)', duration)
    .action(async ({ role, ttl: ttlMs }) => {
      const { secret } = readEnvironment();
      const { token } = secret
        ? { token: await createToken({ secret, session: program.opts().session, role, ttlMs }) }
        : await askEither('token', { role, ttlMs });
      output.result({ token }, token);
    });

  withServerFlags(program.command('proxy <ws-url>').description('front another stream server with these access rules'))
    .option(
      '--pass-commands',
      "pass agent-browser's command and result messages, which hold passwords, to controlling viewers",
    )
    .action(async (target: string, _flags, command: Command) => {
      const { runProxy } = await import('./run.js');
      // The port variable is the upstream's, if it is set at all.
      const addresses = await runProxy(target, { ...optionsOf(command), port: command.opts().port });
      output.result(addresses, ...addressLines(addresses));
    });

  program
    .command('handoff <instructions>')
    .description('ask the viewers for help and wait; exits 0 if done, 2 if declined, 3 if timed out')
    .option('--timeout <time>', 'how long to wait, like 90s or 10m; 0 is for ever (default: 5m)', duration)
    .action(async (instructions: string, { timeout }) => {
      const answer = await ask('handoff', { instructions, timeout });
      if (answer.outcome === 'done') output.result(answer, 'Done');
      else if (answer.outcome === 'declined') output.failure('The person declined.', answer, 2);
      else output.failure('The hand-off timed out.', answer, 3);
    });

  const record = program.command('record').description('record the tab as a video');
  record
    .command('start <file>')
    .description('start writing an MP4 file')
    .option('--overwrite', 'replace the file if it exists')
    .action(async (file: string, { overwrite }) => {
      const answer = await ask('startRecording', { file: resolve(file.trim()), overwrite });
      output.result(answer, `Recording to ${answer.path}`);
    });
  record
    .command('stop')
    .description('finish the file')
    .action(async () => {
      const answer = await ask('stopRecording');
      output.result(
        answer,
        `Saved ${answer.path}`,
        ...(answer.endedEarly ? [`It ended early: ${answer.endedEarly}`] : []),
      );
    });

  return program;
}
