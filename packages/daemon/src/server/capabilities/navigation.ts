import { parseAddress } from '../../address.js';
import type { RemoteBrowser } from '../../browser/remote-browser.js';
import type { Capability, Hub } from '../hub.js';

/** Anything else would reach the machine's files, the browser's settings or the page's script. */
function checkAllowed(url: URL): URL {
  if (url.protocol === 'http:' || url.protocol === 'https:' || url.href === 'about:blank') return url;
  throw new Error(`A viewer cannot open ${url.protocol.slice(0, 30)} addresses. Use http or https.`);
}

/** The toolbar's commands. */
export function navigation(hub: Hub, { navigation }: RemoteBrowser): Capability {
  navigation.on('state', (state) => hub.setState({ type: 'navigation', ...state }));
  return {
    grants: ['navigation.1'],
    on: {
      navigate: ({ url }) => navigation.open(checkAllowed(parseAddress(url))),
      history: ({ action }) => navigation.go(action, checkAllowed),
      tab({ action, tabId }) {
        if (action === 'open') return navigation.openTab();
        return action === 'select' ? navigation.selectTab(tabId) : navigation.closeTab(tabId);
      },
    },
  };
}
