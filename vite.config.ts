import { copyFile, writeFile } from 'node:fs/promises';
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
    // A server that renders a page may import the file, and has no DOM to define an element in.
    rolldownOptions: { output: { intro: "if (typeof HTMLElement === 'undefined') return {};" } },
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
