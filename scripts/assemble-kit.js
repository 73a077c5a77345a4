// Copies the four built packages into dist/, which is all that @browser-stream/kit ships. An install from git has no
// workspaces to link and must not ask a registry for them, so the copies import each other by path.
import { mkdirSync, readdirSync, readFileSync, statSync, writeFileSync } from 'node:fs';
import { dirname, join, posix, sep } from 'node:path';
import { fileURLToPath } from 'node:url';

process.chdir(fileURLToPath(new URL('..', import.meta.url)));

const SIBLING_IMPORT = /(?<=from |import |import\()(['"])@browser-stream\/(\w+)\1/g;

function filesIn(path) {
  if (statSync(path).isFile()) return [path];
  return readdirSync(path)
    .filter((name) => !name.startsWith('.'))
    .flatMap((name) => filesIn(join(path, name)));
}

function copy(source) {
  const target = posix.join('dist', ...source.split(sep).slice(1));
  const pathTo = (sibling) => posix.relative(posix.dirname(target), `dist/${sibling}/dist/index.js`);
  const text = readFileSync(source, 'utf8').replace(SIBLING_IMPORT, (_, __, sibling) => `'${pathTo(sibling)}'`);
  mkdirSync(dirname(target), { recursive: true });
  writeFileSync(target, text, { mode: statSync(source).mode });
}

for (const name of readdirSync('packages').filter((name) => !name.startsWith('.'))) {
  const { files, type, version, sideEffects } = JSON.parse(readFileSync(`packages/${name}/package.json`, 'utf8'));
  const shipped = files.filter((entry) => !entry.startsWith('!'));
  shipped.flatMap((entry) => filesIn(join('packages', name, entry))).forEach(copy);
  // Bundlers read `sideEffects` from the nearest package.json, and the command reads its version there.
  writeFileSync(`dist/${name}/package.json`, `${JSON.stringify({ type, version, sideEffects }, null, 2)}\n`);
}
