import { createHash } from 'node:crypto';
import { readFile } from 'node:fs/promises';
import type { ServerResponse } from 'node:http';

const STYLE =
  ':root{color-scheme:light dark}body{margin:0}h1{position:fixed;clip-path:inset(50%);pointer-events:none}browser-stream{width:100%;height:100dvh;aspect-ratio:auto}';
/** The page's heading in each language that the element has. */
const HEADINGS = {
  en: 'Remote browser',
  de: 'Remote-Browser',
  fr: 'Navigateur distant',
  es: 'Navegador remoto',
  pt: 'Navegador remoto',
  ja: 'リモートブラウザ',
  zh: '远程浏览器',
};
// The page's own address is the stream's, with whatever token and settings it carries.
const SCRIPT = `{
  const headings = ${JSON.stringify(HEADINGS)};
  const asked = new URLSearchParams(location.search).get('lang')?.trim();
  const primary = (tag) => tag.toLowerCase().split(/[-_]/)[0];
  const tag = (asked ? [asked] : navigator.languages).find((tag) => Object.hasOwn(headings, primary(tag))) ?? 'en';
  document.documentElement.lang = tag.replaceAll('_', '-');
  document.querySelector('h1').textContent = headings[primary(tag)];
  document.querySelector('browser-stream').setAttribute('src', location.href);
}`;
const PAGE = `<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1, interactive-widget=resizes-content">
<title>browser-stream</title>
<link rel="icon" href="data:,">
<style>${STYLE}</style>
<main><h1>${HEADINGS.en}</h1><browser-stream controls></browser-stream></main>
<script src="browser-stream.js"></script>
<script>${SCRIPT}</script>
</html>
`;

const hash = (text: string): string => `'sha256-${createHash('sha256').update(text).digest('base64')}'`;
const POLICY = `default-src 'none'; script-src 'self' ${hash(SCRIPT)}; style-src ${hash(STYLE)}; connect-src 'self'; img-src data:; base-uri 'none'; frame-ancestors 'none'`;

export function sendViewerPage(response: ServerResponse): void {
  response.writeHead(200, { 'Content-Type': 'text/html; charset=utf-8', 'Content-Security-Policy': POLICY }).end(PAGE);
}

export async function sendElementScript(response: ServerResponse): Promise<void> {
  const script = await readFile(new URL('../browser-stream.js', import.meta.url));
  response
    .writeHead(200, {
      'Content-Type': 'text/javascript; charset=utf-8',
      'Cross-Origin-Resource-Policy': 'cross-origin',
    })
    .end(script);
}
