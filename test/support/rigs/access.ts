import { afterAll, beforeAll, expect, vi } from 'vitest';
import { colouredPage } from '../fixtures.ts';
import { createSandbox } from '../sandbox.ts';
import { startSite } from '../site.ts';
import { startViewerBrowser } from '../viewer.ts';

export const SECRET = 'a secret for these tests, with an é in it';

const PAGE = colouredPage(
  'red',
  `<a style="display:block;height:100px" download="note.txt" href="data:text/plain,private">Download</a>
  <input value="copy me">`,
);

export let site, sandbox, viewers;

export function useSandboxAndViewers() {
  beforeAll(async () => {
    site = await startSite({ '/': PAGE });
    sandbox = createSandbox();
    viewers = await startViewerBrowser({ args: ['--host-resolver-rules=MAP *.example 127.0.0.1'] });
  });
  afterAll(() => Promise.all([viewers?.close(), sandbox?.remove(), site?.close()]));
}

export async function serve(args, env) {
  const running = sandbox.start(['--json', 'serve', site.url, ...args], { env });
  await vi.waitUntil(() => running.output.stdout.includes('\n'), 50_000);
  const { data, error } = JSON.parse(running.output.stdout);
  expect(error).toBeNull();
  return { ...running, ...data, url: `ws://127.0.0.1:${data.port}/` };
}
