import { execFile } from 'node:child_process';
import { fileURLToPath } from 'node:url';
import { promisify } from 'node:util';
import { findBrowser } from '@browser-stream/daemon';
import { runExample } from '../run.js';

const SCRIPTS = {
  'agent-browser': 'agent-browser/bin/agent-browser.js',
  'browser-stream': '@browser-stream/daemon/bin/browser-stream.js',
};
const session = `example-${process.pid}`;

/** Runs an installed command in this example's session, and resolves with its data. */
async function run(command, ...args) {
  console.log(`$ ${command} ${args.join(' ')}`);
  const script = fileURLToPath(new URL(`../../node_modules/${SCRIPTS[command]}`, import.meta.url));
  const env = { ...process.env, AGENT_BROWSER_EXECUTABLE_PATH: findBrowser() };
  // A command that fails still prints its reason as JSON.
  const { stdout, stderr } = await promisify(execFile)(
    process.execPath,
    [script, '--session', session, '--json', ...args],
    { env },
  ).catch((failure) => failure);
  const { success, data, error } = stdout ? JSON.parse(stdout) : { error: stderr };
  if (!success) throw new Error(`${command} failed: ${error}`);
  return data;
}

await runExample(async ({ siteUrl, closeLater, servePage }) => {
  closeLater({ close: () => run('agent-browser', 'close') });
  await run('agent-browser', 'open', siteUrl);

  // One way: agent-browser already serves a stream.
  const direct = await run('agent-browser', 'stream', 'status');

  // The other: the daemon attaches to the same browser, and serves a stream with the extensions.
  const { cdpUrl } = await run('agent-browser', 'get', 'cdp-url');
  await run('browser-stream', 'open', siteUrl, '--cdp', cdpUrl);
  closeLater({ close: () => run('browser-stream', 'close') });
  const attached = await run('browser-stream', 'stream', 'status');

  return servePage(import.meta.url, {
    direct: `ws://127.0.0.1:${direct.port}`,
    attached: `ws://127.0.0.1:${attached.port}`,
  });
});
