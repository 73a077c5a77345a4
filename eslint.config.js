import js from '@eslint/js';
import { defineConfig } from 'eslint/config';
import globals from 'globals';
import ts from 'typescript-eslint';

const forbid = (files, ...rules) => ({
  files: [files],
  ignores: ['**/*.test.ts'],
  rules: {
    'no-restricted-imports': ['error', { patterns: rules.map(([regex, message]) => ({ regex, message })) }],
  },
});
const node = ['^(node:|ws$)', 'This package runs in browsers.'];
const viewerSide = ['^@browser-stream/(client|element)', 'The daemon imports only the protocol.'];
const playwright = ['^playwright', 'Only browser/ knows Playwright and CDP.'];
const sockets = ['^(ws|node:(net|http))$', 'Only server/ and cli/ know sockets.'];
const layers = (...names) => [`\\./(${names.join('|')})/`, 'See the layers in docs/architecture.md.'];

export default defineConfig(
  { ignores: ['**/dist', '**/node_modules'] },
  js.configs.recommended,
  ts.configs.recommended,
  { languageOptions: { globals: { ...globals.browser, ...globals.node, ...globals.mocha } } },
  {
    files: ['packages/*/src/**/*.ts'],
    ignores: ['**/*.test.ts'],
    languageOptions: { parserOptions: { projectService: true } },
    rules: {
      '@typescript-eslint/explicit-module-boundary-types': 'error',
      '@typescript-eslint/no-floating-promises': 'error',
    },
  },
  {
    // A rejection that nobody handles ends the process, which may be someone else's application.
    files: ['packages/daemon/src/**/*.ts'],
    ignores: ['**/*.test.ts'],
    rules: { '@typescript-eslint/no-floating-promises': ['error', { ignoreVoid: false }] },
  },
  // Chai's `expect(x).to.be.true` is an expression.
  { files: ['**/*.test.ts'], rules: { '@typescript-eslint/no-unused-expressions': 'off' } },
  forbid('packages/protocol/src/**', node, ['^(@browser-stream/|lit)', 'The protocol is the lowest layer.']),
  forbid('packages/client/src/**', node, ['^(@browser-stream/(element|daemon)|lit)', 'The client has no framework.']),
  forbid('packages/element/src/**', node, ['^@browser-stream/daemon', 'The element sits on the client.']),
  {
    files: ['packages/element/src/**'],
    ignores: ['**/*.test.ts'],
    rules: { 'no-restricted-globals': ['error', 'WebSocket'] },
  },
  forbid('packages/daemon/src/**', viewerSide, playwright),
  forbid(
    'packages/daemon/src/browser/**',
    viewerSide,
    sockets,
    layers('encode', 'delivery', 'session', 'server', 'cli'),
  ),
  forbid('packages/daemon/src/session/**', viewerSide, playwright, sockets, layers('server', 'cli')),
  forbid('packages/daemon/src/replay/**', viewerSide, playwright, sockets, layers('server', 'cli')),
  forbid('packages/daemon/src/host/**', viewerSide, playwright, layers('browser', 'encode', 'delivery', 'cli')),
  forbid('packages/daemon/src/server/**', viewerSide, playwright, layers('encode', 'delivery', 'cli')),
  forbid(
    'packages/daemon/src/encode/**',
    viewerSide,
    playwright,
    sockets,
    layers('browser', 'delivery', 'session', 'server', 'cli'),
  ),
  forbid(
    'packages/daemon/src/delivery/**',
    viewerSide,
    playwright,
    sockets,
    layers('browser', 'encode', 'session', 'server', 'cli'),
  ),
);
