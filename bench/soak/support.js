import { fileURLToPath } from 'node:url';
import { runnerImport } from 'vite';

const load = async (name) =>
  (await runnerImport(fileURLToPath(new URL(`../../test/support/${name}.ts`, import.meta.url)))).module;

export { startRelay, startSite } from '../support.js';
export const { ANIMATION } = await load('pictures');
export const { startProbedDaemon } = await load('probed-daemon');
export const { connectViewer } = await load('raw-viewer');
