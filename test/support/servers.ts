import { randomBytes } from 'node:crypto';
import { chmodSync } from 'node:fs';
import { fileURLToPath } from 'node:url';
import { createSandbox } from './sandbox.ts';

const PACKAGES = { 'agent-browser@0.41.2': 'agent-browser', 'agent-browser@0.27.0': 'agent-browser-0.27' };

export function nativeBinary(kind) {
  if (!PACKAGES[kind]) throw new Error(`Unknown server "${kind}".`);
  const musl = process.platform === 'linux' && !process.report.getReport().header.glibcVersionRuntime;
  const name = `agent-browser-${process.platform}${musl ? '-musl' : ''}-${process.arch}`;
  const path = fileURLToPath(new URL(`../../node_modules/${PACKAGES[kind]}/bin/${name}`, import.meta.url));
  // The package's install script would do this, where install scripts are allowed to run.
  chmodSync(path, 0o755);
  return path;
}

/**
 * Starts a background daemon of `browser-stream`, `agent-browser@0.41.2` or `agent-browser@0.27.0` on `url`. A `command`
 * runs another build of it, and `flags` go to its `open`.
 */
export async function startServer(kind, { url = 'about:blank', env, command, flags = [] } = {}) {
  if (kind !== 'browser-stream') command ??= [nativeBinary(kind)];
  // The timeout ends a daemon whose test run was killed.
  const sandbox = createSandbox({ AGENT_BROWSER_IDLE_TIMEOUT_MS: '600000', ...env });
  const session = `test-${randomBytes(3).toString('hex')}`;
  /** Resolves with `{ success, data, error, exitCode }`. */
  const cli = (...args) => sandbox.json(['--session', session, ...args.map(String)], { command });
  const dataOf = async (...args) => {
    const { success, data, error } = await cli(...args);
    if (!success) throw new Error(`${kind} ${args.join(' ')}: ${error}`);
    return data;
  };
  let closing;
  const close = () => (closing ??= cli('close').finally(sandbox.remove));
  try {
    await dataOf('open', url, ...flags);
    const { port } = await dataOf('stream', 'status');
    return {
      url: `ws://127.0.0.1:${port}/`,
      port,
      cli,
      cdpUrl: async () => (await dataOf('get', 'cdp-url')).cdpUrl,
      close,
    };
  } catch (error) {
    await close();
    throw error;
  }
}
