import { copyFile, writeFile } from 'node:fs/promises';
import { minify } from 'terser';
import { defineConfig } from 'vite';
import { minifyTemplates } from './scripts/minify-templates.js';
import { privateNames } from './scripts/private-names.js';
import { packTranslations } from './scripts/pack-translations.js';

const LIVE = { name: 'browser-stream', global: 'BrowserStream', entry: 'index.js' };
const REPLAY = { name: 'browser-replay', global: 'BrowserReplay', entry: 'replay/index.js' };

/** Builds one element as one classic script. */
const oneFile = ({ name, global, entry }) => ({
  build: {
    outDir: 'packages/element/dist',
    emptyOutDir: false,
    target: 'es2022',
    // The file holds Lit and Valibot, whose licences ask for their notices to go with it.
    license: { fileName: `${name}.licenses.md` },
    rolldownOptions: {
      // A server that renders a page may import the file, and has no DOM to define an element in.
      output: { intro: "if (typeof HTMLElement === 'undefined') return {};" },
      // Minifying twice takes most of the build, which is no cause for a warning.
      checks: { bundlerTimings: false },
    },
    lib: {
      entry: `packages/element/dist/${entry}`,
      formats: ['iife'],
      name: global,
      fileName: () => `${name}.js`,
    },
  },
  plugins: [
    minifyTemplates(),
    name === LIVE.name && packTranslations(),
    {
      name: 'finish-one-file-element',
      apply: 'build',
      // A second minifier finds 1 KB more.
      async generateBundle(_, bundle) {
        const script = bundle[`${name}.js`];
        if (script.type !== 'chunk') return;
        const { code } = await minify(script.code, {
          ecma: 2022,
          compress: { passes: 3, pure_getters: true },
          mangle: { properties: { regex: privateNames(script.code) } },
        });
        // The byte order mark has the translations read as UTF-8, whatever the server and the host page declare.
        script.code = `\uFEFF${code}`;
      },
      async writeBundle() {
        // It exports nothing as a module, but importing it brings the typed tag and events.
        await writeFile(`packages/element/dist/${name}.d.ts`, `import './${entry}';\n`);
        // The daemon ships its own copy, so that it can be installed without the element's package.
        for (const file of [`${name}.js`, `${name}.licenses.md`]) {
          await copyFile(`packages/element/dist/${file}`, `packages/daemon/dist/${file}`);
        }
      },
    },
  ],
});

export default defineConfig(({ mode }) => oneFile(mode === 'replay' ? REPLAY : LIVE));
