// Writes each package's api-report.md from its built types. With --check it only fails if one is stale.
import { existsSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join, resolve } from 'node:path';
import { fileURLToPath } from 'node:url';
import { parseArgs } from 'node:util';
import { CompilerState, Extractor, ExtractorConfig } from '@microsoft/api-extractor';

process.chdir(fileURLToPath(new URL('..', import.meta.url)));

const ENTRY_POINTS = {
  protocol: ['index'],
  client: ['index'],
  element: ['index', 'react', 'replay/index', 'replay/react'],
  daemon: ['index'],
};
const { check } = parseArgs({ options: { check: { type: 'boolean' } } }).values;
const scratch = mkdtempSync(join(tmpdir(), 'api-reports-'));
process.on('exit', () => rmSync(scratch, { recursive: true }));

const typesOf = (name, entry) => resolve(`packages/${name}/dist/${entry}.d.ts`);

function configOf(name, entry) {
  const compilerOptions = { module: 'NodeNext', target: 'ES2022', strict: true, skipLibCheck: true, types: ['node'] };
  return ExtractorConfig.prepare({
    packageJsonFullPath: resolve(`packages/${name}/package.json`),
    configObject: {
      projectFolder: resolve(`packages/${name}`),
      mainEntryPointFilePath: typesOf(name, entry),
      compiler: { overrideTsconfig: { compilerOptions, files: [typesOf(name, entry)] } },
      newlineKind: 'lf',
      apiReport: {
        enabled: true,
        reportFileName: 'report',
        reportFolder: scratch,
        reportTempFolder: scratch,
        // The message types are inferred from validators that are not exported, and a change to one is a break too.
        includeForgottenExports: true,
      },
    },
  });
}

// One compiler for every entry point, since loading the types of the DOM and of Playwright is most of the work.
const compilerState = CompilerState.create(configOf('protocol', 'index'), {
  additionalEntryPoints: Object.entries(ENTRY_POINTS).flatMap(([name, all]) => all.map((one) => typesOf(name, one))),
});

function reportOf(name, entry) {
  const { succeeded } = Extractor.invoke(configOf(name, entry), {
    compilerState,
    localBuild: true,
    messageCallback: (message) => (message.handled = message.logLevel !== 'error'),
  });
  if (!succeeded) throw new Error(`API Extractor could not read ${typesOf(name, entry)}. See its errors above.`);
  const report = readFileSync(join(scratch, 'report.api.md'), 'utf8');
  return entry === 'index' ? report : report.replace(`/${name}"`, `/${name}/${entry}"`);
}

for (const [name, entries] of Object.entries(ENTRY_POINTS)) {
  const path = `packages/${name}/api-report.md`;
  const report = entries.map((entry) => reportOf(name, entry)).join('\n');
  if (!check) writeFileSync(path, report);
  else if (!existsSync(path) || readFileSync(path, 'utf8').replaceAll('\r\n', '\n') !== report) {
    console.error(`${path} is stale. Run "npm run api", and commit the change if it is meant.`);
    process.exitCode = 1;
  }
}
