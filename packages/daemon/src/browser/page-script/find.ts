import type { PageCore } from './core.js';

const MOST_MATCHES = 10_000;
const [ALL, CURRENT] = ['browser-stream-found', 'browser-stream-current'];
const STYLE = `::highlight(${ALL}) { background: #ff0; color: #000 } ::highlight(${CURRENT}) { background: #ff9632; color: #000 }`;

interface PageText {
  text: string;
  /** Each text node, with where it starts in `text`. */
  nodes: { node: Text; start: number }[];
}

/** The text that can be seen. A null character stands between blocks, so that no match runs from one into the next. */
function readText(root: Node, page: PageText = { text: '', nodes: [] }): PageText {
  for (const node of root.childNodes) {
    if (node instanceof Text) {
      page.nodes.push({ node, start: page.text.length });
      page.text += node.data;
    }
    if (!(node instanceof Element) || node.matches('select, textarea, script, style, noscript, iframe')) continue;
    const { display } = getComputedStyle(node);
    if (display !== 'contents' && !node.checkVisibility({ visibilityProperty: true })) continue;
    const edge = node.localName === 'br' || !/^(inline|contents)$/.test(display) ? '\0' : '';
    page.text += edge;
    if (node.shadowRoot) readText(node.shadowRoot, page);
    readText(node, page).text += edge;
  }
  return page;
}

function findRanges(query: string): Range[] {
  const { text, nodes } = readText(document);
  const pattern = new RegExp(query.replace(/[\\^$.*+?()[\]{}|/]/g, '\\$&').replace(/\s+/g, '\\s+'), 'giu');
  const ranges: Range[] = [];
  let at = 0;
  const locate = (offset: number, isEnd: boolean): [Text, number] => {
    while (at + 1 < nodes.length && nodes[at + 1].start + Number(isEnd) <= offset) at++;
    return [nodes[at].node, Math.min(offset - nodes[at].start, nodes[at].node.length)];
  };
  for (const { index, 0: match } of text.matchAll(pattern)) {
    const range = new Range();
    range.setStart(...locate(index, false));
    range.setEnd(...locate(index + match.length, true));
    if (ranges.push(range) === MOST_MATCHES) break;
  }
  return ranges;
}

/** Find in page. Matches are drawn as highlights, which leave the page's elements and selection alone. */
export function watchFind(core: PageCore): void {
  let ranges: Range[] = [];
  let sheet: CSSStyleSheet | undefined;

  /** Returns the number of matches, and how many of them are above what is in view. */
  core.calls.find = (query: string): [count: number, above: number] => {
    if (!query && !sheet) return [0, 0];
    ranges = query ? findRanges(query) : [];
    document.adoptedStyleSheets = document.adoptedStyleSheets.filter((other) => other !== sheet);
    sheet = undefined;
    for (const name of [ALL, CURRENT]) CSS.highlights.delete(name);
    if (!ranges.length) return [0, 0];
    (sheet = new CSSStyleSheet()).replaceSync(STYLE);
    document.adoptedStyleSheets = [...document.adoptedStyleSheets, sheet];
    CSS.highlights.set(ALL, new Highlight(...ranges));
    return [
      ranges.length,
      Math.max(
        0,
        ranges.findIndex((range) => range.getBoundingClientRect().bottom >= 0),
      ),
    ];
  };
  core.calls.showMatch = (index: number) => {
    const range = ranges[index];
    if (!range) return;
    CSS.highlights.set(CURRENT, new Highlight(range));
    const offCentre = (): number => range.getBoundingClientRect().top - innerHeight / 2;
    const isFar = (): boolean => Math.abs(offCentre()) > innerHeight * 0.4;
    range.startContainer.parentElement?.scrollIntoView({ block: isFar() ? 'center' : 'nearest', behavior: 'instant' });
    // The element may be far taller than the window.
    if (isFar()) scrollBy({ top: offCentre(), behavior: 'instant' });
  };
}
