import type { TabInfo } from '@browser-stream/protocol';
import { ignore, within } from '../errors.js';
import type { Connection } from './connection.js';
import { Backoff } from './backoff.js';
import type { Supervisor } from './supervisor.js';
import type { Tabs } from './tabs.js';

// A dying browser closes its pages one by one first. A list must outlast this to count as the pages it had.
const CLOSE_GRACE_MS = 1000;
const RESTORE_WAIT_MS = 3000;

/**
 * Reloads crashed tabs, reopens the pages of a relaunched browser, returns to the same tab of a reattached one, and
 * keeps one tab open in a launched one.
 */
export function recoverPages(supervisor: Supervisor, tabs: Tabs): void {
  let had: TabInfo[] = [];
  let restoring = false;
  let closing: NodeJS.Timeout | undefined;

  const remember = (): void => {
    if (supervisor.connection && !restoring && !closing) had = tabs.list();
  };

  const restore = async ({ context }: Connection, pages: typeof had): Promise<void> => {
    let active;
    for (const [index, page] of pages.entries()) {
      const tab = await tabs.track((index === 0 && context.pages()[0]) || (await context.newPage()));
      if (!tab) continue;
      await within(
        RESTORE_WAIT_MS,
        Promise.all([tab.nextDocument(), tab.cdp.send('Page.navigate', { url: page.url })]),
      );
      if (page.active) active = tab;
    }
    active?.tell('Page.bringToFront');
    if (active) tabs.activate(active);
  };

  const resume = async (pages: typeof had): Promise<void> => {
    await tabs.settled();
    const tab = tabs.all.find(({ targetId }) => pages.some((page) => page.active && page.targetId === targetId));
    if (tab) tabs.activate(tab);
  };

  tabs.on('change', remember);
  tabs.on('removed', () => {
    clearTimeout(closing);
    closing = setTimeout(() => {
      closing = undefined;
      remember();
    }, CLOSE_GRACE_MS).unref();
    const { connection } = supervisor;
    if (connection?.kind === 'launched' && !connection.context.pages().length)
      connection.context.newPage().catch(ignore);
  });
  tabs.on('added', (tab) => {
    const backoff = new Backoff();
    tab.cdp.on('Inspector.targetCrashed', () => setTimeout(() => tab.tell('Page.reload'), backoff.nextMs()).unref());
    tab.tell('Inspector.enable');
  });
  supervisor.on('connected', (connection) => {
    if (!had.length) return;
    restoring = true;
    void (connection.kind === 'launched' ? restore(connection, had) : resume(had)).catch(ignore).finally(() => {
      restoring = false;
      remember();
    });
  });
}
