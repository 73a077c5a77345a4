import { copyFile, writeFile } from 'node:fs/promises';
import { minify } from 'terser';
import { defineConfig } from 'vite';
import { minifyTemplates } from './scripts/minify-templates.js';
import { packTranslations } from './scripts/pack-translations.js';

const NOTICES = 'browser-stream.licenses.md';

export default defineConfig({
  build: {
    outDir: 'packages/element/dist',
    emptyOutDir: false,
    target: 'es2022',
    // The file holds Lit and Valibot, whose licences ask for their notices to go with it.
    license: { fileName: NOTICES },
    rolldownOptions: {
      // A server that renders a page may import the file, and has no DOM to define an element in.
      output: { intro: "if (typeof HTMLElement === 'undefined') return {};" },
      // Minifying twice takes most of the build, which is no cause for a warning.
      checks: { bundlerTimings: false },
    },
    lib: {
      entry: 'packages/element/dist/index.js',
      formats: ['iife'],
      name: 'BrowserStream',
      fileName: () => 'browser-stream.js',
    },
  },
  plugins: [
    minifyTemplates(),
    packTranslations(),
    {
      name: 'finish-one-file-element',
      apply: 'build',
      // A second minifier finds 0.5 KB more.
      async generateBundle(_, bundle) {
        const script = bundle['browser-stream.js'];
        if (script.type !== 'chunk') return;
        const { code } = await minify(script.code, { ecma: 2020, compress: { passes: 2 } });
        // The byte order mark has the translations read as UTF-8, whatever the server and the host page declare.
        script.code = `\uFEFF${code}`;
      },
      async writeBundle() {
        // It exports nothing as a module, but importing it brings the typed tag and events.
        await writeFile('packages/element/dist/browser-stream.d.ts', "import './index.js';\n");
        // The daemon ships its own copy, so that it can be installed without the element's package.
        for (const name of ['browser-stream.js', NOTICES]) {
          await copyFile(`packages/element/dist/${name}`, `packages/daemon/dist/${name}`);
        }
      },
    },
  ],
});
