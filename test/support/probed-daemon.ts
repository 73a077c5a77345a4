import { on } from 'node:events';
import { createInterface } from 'node:readline';
import { fileURLToPath } from 'node:url';
import { createSandbox } from './sandbox.ts';

const pathOf = (relative) => fileURLToPath(new URL(relative, import.meta.url));
const COMMAND = [
  process.execPath,
  '--expose-gc',
  '--import',
  pathOf('probe.js'),
  pathOf('../../packages/daemon/bin/browser-stream.js'),
];

/**
 * Runs `browser-stream serve`, or another command, in a process and a sandbox of its own. `measure` resolves with `heldMb` (heap and
 * buffers after a collection) and `residentMb`, and with `countObjects` also counts of live objects.
 */
export async function startProbedDaemon(args, { countObjects = false, command = 'serve' } = {}) {
  const sandbox = createSandbox({ PROBE_OBJECTS: countObjects ? '1' : '' });
  const { child, output, ended } = sandbox.start(['--json', command, ...args], { command: COMMAND });
  const lines = on(createInterface({ input: child.stdout }), 'line', { close: ['close'] });
  async function readJson() {
    const { done, value } = await lines.next();
    if (done) throw new Error(`The daemon has ended. ${(await ended).stderr}`);
    return JSON.parse(value[0]);
  }
  try {
    const { data, error } = await readJson();
    if (error) throw new Error(error);
    const port = Number(new URL(data.src ?? data.url).port);
    const measure = () => (child.kill('SIGUSR2'), readJson());
    return {
      url: `ws://127.0.0.1:${port}/`,
      port,
      printed: data,
      child,
      output,
      ended,
      sandbox,
      measure,
      close: sandbox.remove,
    };
  } catch (error) {
    await sandbox.remove();
    throw error;
  }
}
