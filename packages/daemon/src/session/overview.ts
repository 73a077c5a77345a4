import type { ServerMessage } from '@browser-stream/protocol';
import type { RemoteBrowser } from '../browser/remote-browser.js';
import { DEFAULT_VIEWPORT } from '../browser/tabs/viewport.js';
import type { View } from './views.js';

/** The browser and its tabs as one viewer sees them. The `active` tab is the one that this viewer is shown. */
export function overviewFor({ placement, stream }: View, browser: RemoteBrowser, recording: boolean): ServerMessage[] {
  const { supervisor, viewport, tabs, agentTab } = browser;
  const { shown, mode } = placement;
  const { width, height } = shown?.size ?? viewport.imposed ?? DEFAULT_VIEWPORT;
  return [
    {
      type: 'status',
      connected: Boolean(supervisor.connection),
      screencasting: Boolean(stream?.feed.isCapturing),
      viewportWidth: width,
      viewportHeight: height,
      engine: 'chrome',
      recording,
    },
    {
      type: 'tabs',
      tabs: tabs.all.map(({ id: tabId, title, url, targetId }) => ({
        tabId,
        title,
        url,
        type: 'page',
        active: tabId === shown?.id,
        targetId,
      })),
      timestamp: Date.now(),
    },
    {
      type: 'watching',
      mode,
      tabId: shown?.id ?? null,
      agentTabId: agentTab.current?.id ?? null,
      asking: tabs.all.filter(({ prompts }) => prompts.current).map(({ id }) => id),
    },
  ];
}
