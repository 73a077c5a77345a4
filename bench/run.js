import { writeFileSync } from 'node:fs';
import { parseArgs } from 'node:util';
import { drawChart } from './chart.js';
import { routes } from './pages/index.js';
import { startRig } from './rig.js';
import { SCENARIOS } from './scenarios.js';
import { median, startSite, startViewerBrowser } from './support.js';

function readArguments() {
  const options = { runs: { type: 'string', default: '1' }, chart: { type: 'string' }, ours: { type: 'boolean' } };
  try {
    const { values, positionals } = parseArgs({ options, allowPositionals: true });
    const unknown = positionals.find((name) => !Object.hasOwn(SCENARIOS, name));
    if (unknown) throw new Error(`There is no scenario "${unknown}". Pick from: ${Object.keys(SCENARIOS).join(', ')}.`);
    if (!(Number(values.runs) >= 1)) throw new Error('Give --runs a number from 1 up.');
    return { values, positionals };
  } catch (error) {
    console.error(`${error.message}\nUsage: npm run bench -- [scenario…] [--runs N] [--ours] [--chart file.svg]`);
    process.exit(2);
  }
}

const { values, positionals } = readArguments();

const SUBJECTS = {
  ours: { kind: 'browser-stream' },
  'ours, base': { kind: 'browser-stream', query: '?ext=' },
  'agent-browser': { kind: 'agent-browser@0.41.2' },
};
const show = (value) => (typeof value === 'number' ? Number(value.toPrecision(3)) : value);
const line = (figures) =>
  Object.entries(figures)
    .map(([name, value]) => `${name} ${show(value)}`)
    .join(', ');
const mapFigures = (figures, map) => Object.fromEntries(Object.keys(figures).map((name) => [name, map(name)]));

const [site, viewers] = await Promise.all([startSite(routes), startViewerBrowser()]);
const results = {};
try {
  for (const name of positionals.length ? positionals : Object.keys(SCENARIOS)) {
    const { run, base, oursOnly, env } = SCENARIOS[name];
    const subjects = [
      'ours',
      base && !values.ours && 'ours, base',
      !oursOnly && !values.ours && 'agent-browser',
    ].filter(Boolean);
    const runs = Object.fromEntries(subjects.map((subject) => [subject, []]));
    // In turn, each on a fresh daemon, so that a slow spell of the machine falls on both.
    for (let round = 0; round < Number(values.runs); round++) {
      for (const subject of subjects) {
        const rig = await startRig({ ...SUBJECTS[subject], env }, site, viewers);
        runs[subject].push(await run(rig).finally(rig.server.close));
      }
    }
    const result = (results[name] = mapFigures(runs, (subject) =>
      mapFigures(runs[subject][0], (figure) => median(runs[subject].map((each) => each[figure]))),
    ));
    console.log(`\n${name}`);
    for (const subject of subjects) console.log(`  ${subject.padEnd(14)} ${line(result[subject])}`);
    const { ours, 'agent-browser': theirs } = result;
    const compared = Object.keys(theirs ?? {}).filter(
      (figure) => /^(kilobytes|fps|click|first)/.test(figure) && theirs[figure] && ours[figure],
    );
    if (compared.length)
      console.log(
        `  ${'ours / theirs'.padEnd(14)} ${line(Object.fromEntries(compared.map((figure) => [figure, ours[figure] / theirs[figure]])))}`,
      );
  }
  if (values.chart) writeFileSync(values.chart, drawChart(results));
} finally {
  await Promise.all([site.close(), viewers.close()]);
}
