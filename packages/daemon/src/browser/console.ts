import { EventEmitter } from 'node:events';
import type { ServerMessages } from '@browser-stream/protocol';
import { ignore } from '../errors.js';
import { LIMITS } from '../limits.js';
import type { Supervisor } from './supervisor.js';
import type { Tabs } from './tabs.js';

export type LogMessage = ServerMessages['console' | 'page_error'];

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

/** The active tab's console lines and uncaught exceptions. */
export class PageLog extends EventEmitter<{ message: [LogMessage] }> {
  constructor(supervisor: Supervisor, tabs: Tabs) {
    super();
    // A new session is sent the page's whole log again, so what was heard before a lost attachment is skipped.
    const heardUntil = new Map<string, number>();
    tabs.on('added', (tab) => {
      const replayedUntil = heardUntil.get(tab.targetId) ?? 0;
      let release: NodeJS.Timeout | undefined;
      const report = (message: LogMessage & { timestamp: number }): void => {
        heardUntil.delete(tab.targetId);
        heardUntil.set(tab.targetId, message.timestamp);
        // A lost attachment looks like every tab closing, so entries leave by age rather than with their tab.
        if (heardUntil.size > LIMITS.tabs) heardUntil.delete([...heardUntil.keys()][0]);
        if (tab === tabs.active && message.timestamp > replayedUntil) this.emit('message', message);
        // Our session keeps each logged object alive in the page until it is released.
        release ??= setTimeout(() => {
          release = undefined;
          tab.tell('Runtime.releaseObjectGroup', { objectGroup: 'console' });
          // Playwright keeps the last 200 lines and errors whole, whatever their size. A borrowed page's are its owner's.
          if (supervisor.connection?.kind !== 'borrowed')
            Promise.all([tab.page.clearConsoleMessages(), tab.page.clearPageErrors()]).catch(ignore);
        }, RELEASE_AFTER_MS).unref();
      };
      tab.cdp.on('Runtime.consoleAPICalled', ({ type, args, timestamp }) => {
        report({
          type: 'console',
          level: type,
          text: clip(args.map(show).join(' ')),
          timestamp: Math.floor(timestamp),
        });
      });
      tab.cdp.on(
        'Runtime.exceptionThrown',
        ({ exceptionDetails: { exception, text, lineNumber, columnNumber }, timestamp }) => {
          const shown = clip(exception ? show(exception) : text);
          report({
            type: 'page_error',
            text: shown,
            line: lineNumber,
            column: columnNumber,
            timestamp: Math.floor(timestamp),
          });
        },
      );
    });
  }
}
