import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import send from 'send';

/** Records each run of the agent, and serves the last one. */
export function lastRun(daemon) {
  const folder = mkdtempSync(join(tmpdir(), 'demo-runs-'));
  let [started, finished] = [0, 0];
  return {
    /** Settles as `work` does, once the file is whole. */
    async record(work) {
      await daemon.startRecording(join(folder, `${++started}.bsr`));
      try {
        return await work();
      } finally {
        await daemon.stopRecording();
        rmSync(join(folder, `${finished}.bsr`), { force: true });
        finished = started;
      }
    },
    describe: () =>
      finished && { src: `last-run.bsr?${finished}`, script: new URL('browser-replay.js', daemon.viewerUrl) },
    serve: (request, response) => send(request, `${finished}.bsr`, { root: folder }).pipe(response),
    remove: () => rmSync(folder, { recursive: true, force: true }),
  };
}
