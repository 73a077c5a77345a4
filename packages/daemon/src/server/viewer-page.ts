import { pageOf } from './pages.js';

const STYLE =
  'body{margin:0}h1{position:fixed;clip-path:inset(50%);pointer-events:none}browser-stream{width:100%;height:100dvh;aspect-ratio:auto}';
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

export const sendViewerPage = pageOf({
  title: 'browser-stream',
  style: STYLE,
  body: `<main><h1>${HEADINGS.en}</h1><browser-stream controls></browser-stream></main><script src="browser-stream.js"></script>`,
  script: SCRIPT,
});
