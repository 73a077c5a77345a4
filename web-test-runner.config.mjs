import { findBrowser } from '@browser-stream/daemon';
import { esbuildPlugin } from '@web/dev-server-esbuild';
import { playwrightLauncher } from '@web/test-runner-playwright';

export default {
  files: ['packages/element/src/**/*.test.ts', 'packages/client/src/{render,input}/*.test.ts'],
  hostname: '127.0.0.1',
  nodeResolve: { exportConditions: ['production'] },
  plugins: [esbuildPlugin({ ts: true, target: 'es2022', tsconfig: 'packages/element/tsconfig.json' })],
  browsers: [playwrightLauncher({ launchOptions: { executablePath: findBrowser() } })],
  // A page in the background is hidden, and a hidden element takes no frames.
  concurrency: 1,
  testFramework: { config: { timeout: 20_000 } },
};
