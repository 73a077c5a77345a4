import { writeFileSync } from 'node:fs';
import { parseArgs } from 'node:util';
import { buildCommit, findCommit } from './against.js';
import { drawChart } from './chart.js';
import { routes } from './pages/index.js';
import { startRig } from './rig.js';
import { SCENARIOS } from './scenarios.js';
import { median, startSite, startViewerBrowser } from './support.js';
import { startVncRig } from './vnc.js';

function readArguments() {
  const options = {
    runs: { type: 'string', default: '1' },
    chart: { type: 'string' },
    ours: { type: 'boolean' },
    screencast: { type: 'boolean' },
    against: { type: 'string' },
  };
  try {
    const { values, positionals } = parseArgs({ options, allowPositionals: true });
    const unknown = positionals.find((name) => !Object.hasOwn(SCENARIOS, name));
    if (unknown) throw new Error(`There is no scenario "${unknown}". Pick from: ${Object.keys(SCENARIOS).join(', ')}.`);
    if (!(Number(values.runs) >= 1)) throw new Error('Give --runs a number from 1 up.');
    return { values, positionals, commit: values.against === undefined ? undefined : findCommit(values.against) };
  } catch (error) {
    console.error(
      `${error.message}\nUsage: npm run bench -- [scenario…] [--runs N] [--ours] [--screencast] [--against ref] [--chart file.svg]`,
    );
    process.exit(2);
  }
}

const { values, positionals, commit } = readArguments();
const earlier = commit && `at ${commit.slice(0, 7)}`;

const SUBJECTS = {
  ours: { kind: 'browser-stream' },
  screencast: { kind: 'browser-stream', flags: ['--capture', 'screencast'] },
  'ours, base': { kind: 'browser-stream', query: '?ext=' },
  'agent-browser': { kind: 'agent-browser@0.41.2' },
  ...(commit && { [earlier]: { kind: 'browser-stream', command: buildCommit(commit) } }),
};
const show = (value) => (typeof value === 'number' ? Number(value.toPrecision(3)) : value);
const line = (figures) =>
  Object.entries(figures)
    .filter(([, value]) => value !== undefined && !Number.isNaN(value))
    .map(([name, value]) => `${name} ${show(value)}`)
    .join(', ');
const mapFigures = (figures, map) => Object.fromEntries(Object.keys(figures).map((name) => [name, map(name)]));

function printRatios(label, ours, other = {}, names = /./) {
  const ratios = Object.keys(other)
    .filter((name) => names.test(name))
    .map((name) => [name, ours[name] / other[name]])
    .filter(([, ratio]) => Number.isFinite(ratio) && ratio > 0);
  if (ratios.length) console.log(`  ${label.padEnd(14)} ${line(Object.fromEntries(ratios))}`);
}

const [site, viewers] = await Promise.all([startSite(routes), startViewerBrowser()]);
const results = {};
try {
  for (const name of positionals.length ? positionals : Object.keys(SCENARIOS)) {
    const { run, base, vnc, oursOnly, ...setup } = SCENARIOS[name];
    const subjects = [
      'ours',
      values.screencast && 'screencast',
      earlier,
      base && !values.ours && 'ours, base',
      !oursOnly && !values.ours && 'agent-browser',
      vnc && !values.ours && 'noVNC',
    ].filter(Boolean);
    const runs = Object.fromEntries(subjects.map((subject) => [subject, []]));
    // In turn, each on a fresh daemon, so that a slow spell of the machine falls on all.
    for (let round = 0; round < Number(values.runs); round++) {
      for (const subject of subjects) {
        const rig = await (subject === 'noVNC' ? startVncRig : startRig)(
          { ...SUBJECTS[subject], ...setup },
          site,
          viewers,
        );
        runs[subject].push(await run(rig).finally(rig.server.close));
      }
    }
    const result = (results[name] = mapFigures(runs, (subject) =>
      mapFigures(runs[subject][0], (figure) => median(runs[subject].map((each) => each[figure]))),
    ));
    console.log(`\n${name}`);
    for (const subject of subjects) console.log(`  ${subject.padEnd(14)} ${line(result[subject])}`);
    printRatios('ours / theirs', result.ours, result['agent-browser'], /^(kilobytes|fps|click|first|cpuMs)/);
    if (commit) printRatios(`ours / ${commit.slice(0, 7)}`, result.screencast ?? result.ours, result[earlier]);
  }
  if (values.chart) writeFileSync(values.chart, drawChart(results));
} finally {
  await Promise.all([site.close(), viewers.close()]);
}
