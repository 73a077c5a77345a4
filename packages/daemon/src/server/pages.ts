import { createHash } from 'node:crypto';
import { readFile } from 'node:fs/promises';
import type { ServerResponse } from 'node:http';

/** All of it is ours. Nothing that a page or a viewer said may go in. */
interface PageParts {
  title: string;
  style: string;
  body: string;
  script: string;
}

const hash = (text: string): string => `'sha256-${createHash('sha256').update(text).digest('base64')}'`;

/** Returns a function that sends the page, under a policy that lets nothing else run in it and nobody frame it. */
export function pageOf({ title, style: ownStyle, body, script }: PageParts): (response: ServerResponse) => void {
  const style = `:root{color-scheme:light dark}${ownStyle}`;
  const page = `<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1, interactive-widget=resizes-content">
<title>${title}</title>
<link rel="icon" href="data:,">
<style>${style}</style>
${body}
<script>${script}</script>
</html>
`;
  const policy = `default-src 'none'; script-src 'self' ${hash(script)}; style-src ${hash(style)}; connect-src 'self'; img-src data:; base-uri 'none'; frame-ancestors 'none'`;
  return (response) =>
    void response
      .writeHead(200, { 'Content-Type': 'text/html; charset=utf-8', 'Content-Security-Policy': policy })
      .end(page);
}

/** Sends one of the elements' one-file scripts. */
export async function sendScript(response: ServerResponse, name: string): Promise<void> {
  const script = await readFile(new URL(`../${name}`, import.meta.url));
  response
    .writeHead(200, {
      'Content-Type': 'text/javascript; charset=utf-8',
      'Cross-Origin-Resource-Policy': 'cross-origin',
    })
    .end(script);
}

export const isScriptRoute = (route: string): boolean =>
  route === '/browser-stream.js' || route === '/browser-replay.js';
