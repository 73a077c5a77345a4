import { copyFile } from 'node:fs/promises';
import { defineConfig } from 'vitest/config';

export default defineConfig({
  build: {
    outDir: 'packages/element/dist',
    emptyOutDir: false,
    target: 'es2022',
    lib: {
      entry: 'packages/element/dist/index.js',
      formats: ['iife'],
      name: 'BrowserStream',
      fileName: () => 'browser-stream.js',
    },
  },
  plugins: [
    {
      // The daemon ships its own copy, so that it can be installed without the element's package.
      name: 'copy-element-to-daemon',
      apply: 'build',
      writeBundle: () => copyFile('packages/element/dist/browser-stream.js', 'packages/daemon/dist/browser-stream.js'),
    },
  ],
  test: {
    include: ['packages/{protocol,daemon}/src/**/*.test.ts', 'packages/client/src/*.test.ts', 'test/**/*.test.ts'],
    testTimeout: 60_000,
    hookTimeout: 60_000,
    maxWorkers: 2,
    expect: { poll: { timeout: 20_000, interval: 25 } },
  },
});
