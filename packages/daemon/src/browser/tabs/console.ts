import type { ServerMessages } from '@browser-stream/protocol';
import { Emitter } from '../../emitter.js';
import { LIMITS } from '../../limits.js';
import type { TabList } from './tab-list.js';
import type { Tab } from './tab.js';

export type ConsoleLine = ServerMessages['console' | 'page_error'] & { timestamp: number };

interface RemoteValue {
  type: string;
  subtype?: string;
  value?: unknown;
  description?: string;
  preview?: { overflow: boolean; properties: { name: string; type: string; value?: string }[] };
}

const RELEASE_AFTER_MS = 1000;

function show({ type, subtype, value, description, preview }: RemoteValue): string {
  if (type === 'string') return String(value);
  if (!preview || (subtype && subtype !== 'array')) return description ?? String(value);
  const parts = preview.properties.map((property) => {
    const shown = property.type === 'string' ? JSON.stringify(property.value) : property.value;
    return subtype === 'array' ? shown : `${property.name}: ${shown}`;
  });
  const body = [...parts, ...(preview.overflow ? ['…'] : [])].join(', ');
  return subtype === 'array' ? `[${body}]` : `{${body}}`;
}

function clip(text: string): string {
  if (text.length <= LIMITS.consoleLineChars) return text;
  // Strict JSON parsers refuse half of a surrogate pair.
  const kept = text.slice(0, LIMITS.consoleLineChars).replace(/[\ud800-\udbff]$/, '');
  return `${kept}… (${text.length - kept.length} more characters)`;
}

/** Our session keeps each logged object alive in the page until it is released. */
async function releaseLogged({ cdp, page, connection }: Tab): Promise<void> {
  cdp.post('Runtime.releaseObjectGroup', { objectGroup: 'console' });
  // Playwright keeps the last 200 lines and errors whole, whatever their size. A borrowed page's are its owner's.
  if (connection.kind !== 'borrowed') await Promise.all([page.clearConsoleMessages(), page.clearPageErrors()]);
}

/** The console lines and uncaught exceptions of every tab. */
export class PageConsole extends Emitter<{ line: [Tab, ConsoleLine] }> {
  /** By target id. A new session is sent a page's whole log again, and what was heard before must not be repeated. */
  readonly #heardUntil = new Map<string, number>();

  constructor(tabs: TabList) {
    super(tabs.log);
    tabs.on('added', (tab) => this.#listen(tab));
  }

  #listen(tab: Tab): void {
    const replayedUntil = this.#heardUntil.get(tab.targetId) ?? 0;
    let timer: NodeJS.Timeout | undefined;
    const release = this.log.guard('releasing logged objects', () => {
      timer = undefined;
      return releaseLogged(tab);
    });
    const report = (line: ConsoleLine): void => {
      this.#noteHeard(tab, line.timestamp);
      if (line.timestamp > replayedUntil) this.emit('line', tab, line);
      timer ??= setTimeout(release, RELEASE_AFTER_MS).unref();
    };
    tab.cdp.on('Runtime.consoleAPICalled', ({ type, args, timestamp }) =>
      report({ type: 'console', level: type, text: clip(args.map(show).join(' ')), timestamp: Math.floor(timestamp) }),
    );
    tab.cdp.on('Runtime.exceptionThrown', ({ exceptionDetails: details, timestamp }) =>
      report({
        type: 'page_error',
        text: clip(details.exception ? show(details.exception) : details.text),
        line: details.lineNumber,
        column: details.columnNumber,
        timestamp: Math.floor(timestamp),
      }),
    );
  }

  /** A lost attachment looks like every tab closing, so entries leave by age and not with their tab. */
  #noteHeard({ targetId }: Tab, timestamp: number): void {
    this.#heardUntil.delete(targetId);
    this.#heardUntil.set(targetId, timestamp);
    if (this.#heardUntil.size > LIMITS.tabs) this.#heardUntil.delete([...this.#heardUntil.keys()][0]);
  }
}
