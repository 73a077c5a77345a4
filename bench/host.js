// Twenty sessions with viewers in one host: what each costs, and what a busy one costs a quiet one. With --soak, sessions
// then come, go and crash for that many minutes.
import { readdirSync, readFileSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import { parseArgs } from 'node:util';
import { StreamClient } from '@browser-stream/client';
import { WebSocket } from 'ws';
import { PAGES, routes } from './pages/index.js';
import { descendantsOf, withUsage } from './processes.js';
import { startProbedDaemon } from './soak/support.js';
import { median, startSite } from './support.js';

const SESSIONS = 20;
const soakMinutes = Number(parseArgs({ options: { soak: { type: 'string', default: '0' } } }).values.soak);
const site = await startSite(routes);
const host = await startProbedDaemon(['--max-sessions', String(SESSIONS)], { command: 'host' });
const { pid } = host.child;
const call = (method, path, body) =>
  fetch(host.printed.url + path, {
    method,
    headers: { Authorization: `Bearer ${host.printed.token}` },
    body: JSON.stringify(body),
  });
const painted = (client) => new Promise((resolve) => client.on('frame', resolve));
const mouse = (client, eventType, more) => client.send({ type: 'input_mouse', eventType, x: 60, y: 660, ...more });

async function open() {
  const { id, url, error } = await (await call('POST', 'sessions', { url: site.url + PAGES.text })).json();
  if (error) throw new Error(error);
  const client = new StreamClient(url, { WebSocket, renderer: { accepts: ['tiles'], render() {} } });
  await painted(client);
  return { client, end: () => call('DELETE', `sessions/${id}`).then(() => client.close()) };
}

async function clickMs({ client }) {
  const times = [];
  for (let click = 0; click < 25; click++, await sleep(120 + click)) {
    const start = performance.now();
    for (const type of ['mousePressed', 'mouseReleased']) mouse(client, type, { button: 'left', clickCount: 1 });
    await painted(client);
    times.push(performance.now() - start);
  }
  return median(times);
}

/** Shared pages are divided among the processes that share them. */
const browsersMb = () =>
  descendantsOf(pid).reduce(
    (total, child) =>
      total + Number(/^Pss: +(\d+)/m.exec(readFileSync(`/proc/${child.pid}/smaps_rollup`, 'utf8'))?.[1] ?? 0),
    0,
  ) / 1024;
const print = (figures) =>
  console.log(
    Object.entries(figures)
      .map(([name, value]) => `${name} ${Number(value.toPrecision(3))}`)
      .join(', '),
  );

async function measure() {
  const sessions = [await open()];
  await sleep(3000);
  const one = await host.measure();
  while (sessions.length < SESSIONS) sessions.push(await open());
  await sleep(15_000);
  const all = await host.measure();
  const each = (name) => (all[name] - one[name]) / (SESSIONS - 1);
  print({
    hostMb: all.residentMb,
    residentMbEach: each('residentMb'),
    heldMbEach: each('heldMb'),
    browserMbEach: browsersMb() / SESSIONS,
  });
  const still = await withUsage(pid, () => sleep(5000));
  print({ stillHostCpu: still.daemonCpu, stillBrowsersCpu: still.browserCpu });

  const quietMs = await clickMs(sessions[0]);
  // On two cores, only the slower scroll leaves a core free.
  for (const wheelsPerSecond of [20, 60]) {
    const scrolling = setInterval(
      () => mouse(sessions[1].client, 'mouseWheel', { x: 700, y: 400, deltaX: 0, deltaY: 10 }),
      1000 / wheelsPerSecond,
    );
    const { besideBusyMs, daemonCpu, browserCpu } = await withUsage(pid, async () => ({
      besideBusyMs: await clickMs(sessions[0]),
    }));
    clearInterval(scrolling);
    print({ wheelsPerSecond, quietMs, besideBusyMs, ratio: besideBusyMs / quietMs, busyCpu: daemonCpu + browserCpu });
  }
  await Promise.all(sessions.map(({ end }) => end()));
}

async function gauges() {
  await sleep(2000);
  const temporaryFiles = readdirSync(host.sandbox.tmp).length;
  return {
    heldMb: (await host.measure()).heldMb,
    processes: descendantsOf(pid).length,
    openFiles: readdirSync(`/proc/${pid}/fd`).length,
    temporaryFiles,
  };
}

async function soak() {
  const before = await gauges();
  let [sessions, crashes] = [0, 0];
  for (const endsAt = Date.now() + soakMinutes * 60_000; Date.now() < endsAt; sessions += 3, crashes++) {
    const round = await Promise.all([open(), open(), open()]);
    const lost = Promise.race(
      round.map(
        ({ client }) => new Promise((resolve) => client.on('status', ({ connected }) => connected || resolve(client))),
      ),
    );
    process.kill(host.sandbox.browserProcesses().find(({ main }) => main).pid, 'SIGKILL');
    const client = await lost;
    // Every other session is ended in the middle of its relaunch.
    if (crashes % 2) await painted(client);
    await Promise.all(round.map(({ end }) => end()));
  }
  const after = await gauges();
  [{ sessions, crashes }, before, after].forEach(print);
  const grown = Object.keys(after).filter((name) => after[name] > before[name] + (name === 'heldMb' ? 8 : 1));
  const errors = host.output.stderr.split('\n').filter((line) => / ERROR /.test(line));
  if (grown.length || errors.length) throw new Error([...grown.map((name) => `${name} grew.`), ...errors].join('\n'));
}

try {
  await measure();
  if (soakMinutes > 0) await soak();
} finally {
  await Promise.all([host.close(), site.close()]);
}
