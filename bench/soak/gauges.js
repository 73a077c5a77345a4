import { readdirSync } from 'node:fs';
import { join, relative } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { allProcesses, descendantsOf, findMarked } from '../processes.js';

/** What is measured, and how far each may stand above its level at the end of the warm-up. */
export const GAUGES = {
  // Compiled code keeps being added for minutes.
  heldMb: { label: 'held MB', slack: 5 },
  // The allocator hands freed memory back to the system only now and then.
  residentMb: { label: 'resident MB', slack: 60 },
  // Chromium keeps a spare renderer, and the video encoders' page lingers for a minute.
  processes: { label: 'processes', slack: 2 },
  openFiles: { label: 'open files', slack: 1 },
  temporaryFiles: { label: 'temp files', slack: 1 },
  listeners: { label: 'listeners', slack: 5 },
  // Playwright keeps a tab's past frames until the tab closes, and starts to drop them at this many.
  frames: { label: 'frames', slack: 10_000 },
  timers: { label: 'timers', slack: 3 },
  handles: { label: 'handles', slack: 1 },
};

// The folder for control sockets and the desktop's settings cache are shared with the user's other programs.
const SHARED = /^(browser-stream-\d+|dconf(\/user)?)$/;

/** Everything under a folder, but for the inside of the browser's profile, which Chromium manages. */
function filesUnder(folder) {
  return readdirSync(folder, { withFileTypes: true }).flatMap((entry) => {
    const path = join(folder, entry.name);
    return entry.isDirectory() && entry.name !== 'profile' ? [path, ...filesUnder(path)] : path;
  });
}

/** The daemon's descendants, and those of its browsers' processes that have been orphaned. */
function processesOf({ child, sandbox }) {
  return new Set([...descendantsOf(child.pid, allProcesses()), ...sandbox.browserProcesses()].map(({ pid }) => pid));
}

export async function readGauges(daemon) {
  return {
    ...(await daemon.measure()),
    processes: processesOf(daemon).size,
    openFiles: readdirSync(`/proc/${daemon.child.pid}/fd`).length,
    temporaryFiles: filesUnder(daemon.sandbox.tmp).length,
  };
}

/** Compares the end of each stage with the end of the first. Two samples must agree, so that one spike is no leak. */
export function findGrowth([warmUp, ...later]) {
  const lastTwo = ({ samples }, gauge) => samples.slice(-2).map((sample) => sample[gauge]);
  return later.flatMap((stage) =>
    Object.entries(GAUGES).flatMap(([gauge, { label, slack }]) => {
      const [from, to] = [Math.max(...lastTwo(warmUp, gauge)), Math.min(...lastTwo(stage, gauge))];
      return to - from <= slack
        ? []
        : `Growth in ${label}: from ${Math.round(from)} to ${Math.round(to)} by the end of "${stage.name}".`;
    }),
  );
}

/** Stops the daemon, and describes whatever outlives it. */
export async function findLeftovers(daemon) {
  const { child, ended, sandbox } = daemon;
  child.kill('SIGTERM');
  const end = await Promise.race([ended, sleep(30_000)]);
  if (!end) return (child.kill('SIGKILL'), ['The daemon was still running 30 s after SIGTERM.']);
  // The crash handler has no profile among its arguments, so it is found by its environment.
  const survivors = () => [...processesOf(daemon), findMarked(`TMPDIR=${sandbox.tmp}`)].filter(Boolean);
  for (let waits = 0; waits < 50 && survivors().length; waits++) await sleep(100);
  return [
    ...(end.exitCode === 0 ? [] : [`The daemon exited with ${end.exitCode}.`]),
    ...survivors().map((pid) => `Process ${pid} outlived the daemon.`),
    ...filesUnder(sandbox.tmp)
      .map((path) => relative(sandbox.tmp, path))
      .filter((path) => !SHARED.test(path))
      .map((path) => `The temporary file ${path} outlived the daemon.`),
  ];
}
