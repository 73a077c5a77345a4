import { setTimeout as sleep } from 'node:timers/promises';
import { parseArgs } from 'node:util';
import { ROUTES, startChurn } from './soak/churn.js';
import { findGrowth, findLeftovers, GAUGES, readGauges } from './soak/gauges.js';
import { startProbedDaemon, startSite } from './soak/support.js';

const ROUND_MS = 8000;
// A kill frees all that hangs on the browser's connection, so one stage goes without, or it would hide such a leak.
const STAGES = [
  { name: 'warm-up', share: 0.3, kills: true },
  { name: 'one browser', share: 0.35, kills: false },
  { name: 'kills', share: 0.35, kills: true },
];

function fail(message) {
  console.error(message);
  process.exit(2);
}

function readMinutes() {
  try {
    return Number(parseArgs({ options: { minutes: { type: 'string', default: '10' } } }).values.minutes);
  } catch (error) {
    fail(`${error.message}\nThe only option is --minutes.`);
  }
}

const minutes = readMinutes();
if (!(minutes >= 1 && minutes < Infinity)) fail('Give --minutes a number from 1 up, like --minutes 10.');
if (process.platform !== 'linux') fail('The soak reads /proc, so it runs only on Linux.');

const printRow = (stage, ...cells) => console.log(stage.padEnd(12) + cells.map((cell) => cell.padStart(12)).join(''));

async function soak(daemon, site) {
  const churn = startChurn(daemon, site);
  const startedAt = Date.now();
  const stages = [];
  let endsAt = startedAt;
  printRow('stage', 'seconds', ...Object.values(GAUGES).map(({ label }) => label));
  for (const { name, share, kills } of STAGES) {
    const samples = [];
    for (endsAt += share * minutes * 60_000; Date.now() < endsAt || samples.length < 2;) {
      await churn.round(ROUND_MS, kills);
      // Every sample is of the same state: no viewer, one tab, a still page, and the short timers run out.
      await sleep(1200);
      const sample = await readGauges(daemon);
      samples.push(sample);
      const figures = Object.keys(GAUGES).map((gauge) => sample[gauge].toFixed(gauge.endsWith('Mb') ? 1 : 0));
      printRow(name, ((Date.now() - startedAt) / 1000).toFixed(0), ...figures);
    }
    stages.push({ name, samples });
  }
  const done = Object.entries(churn.done);
  console.log(`\n${done.map(([what, count]) => `${count} ${what}`).join(', ')}`);
  return [
    ...done.filter(([, count]) => !count).map(([what]) => `The run had no ${what}, so it says nothing about them.`),
    ...findGrowth(stages),
    ...(await findLeftovers(daemon)),
  ];
}

const site = await startSite(ROUTES);
// Small, so that two cores can serve the churn and still have time to start video.
const daemon = await startProbedDaemon([site.url, '--viewport', '640x360'], { countObjects: true });
for (const signal of ['SIGINT', 'SIGTERM']) process.once(signal, () => daemon.close().then(() => process.exit(130)));
const problems = await soak(daemon, site).catch((error) => [`The run broke off: ${error.stack}`]);
const errors = daemon.output.stderr.split('\n').filter((line) => line && !/^\S+ (INFO|WARN) /.test(line));
if (errors.length) problems.push(`The daemon logged errors:\n${errors.join('\n')}`);
await Promise.all([daemon.close(), site.close()]);
console.log(problems.length ? `FAILED\n${problems.join('\n')}` : 'Nothing grew, and nothing was left behind.');
process.exit(problems.length ? 1 : 0);
