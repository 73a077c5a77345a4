import type { RemoteBrowser } from '../../browser/remote-browser.js';
import type { Capability, Hub } from '../hub.js';

/** Keeps viewers told of the status, the tabs and the URL. */
export function pageState(hub: Hub, { supervisor, capture, viewport, tabs, recorder }: RemoteBrowser): Capability {
  const sendStatus = (): void =>
    hub.setState({
      type: 'status',
      connected: Boolean(supervisor.connection),
      screencasting: capture.running,
      viewportWidth: viewport.size.width,
      viewportHeight: viewport.size.height,
      engine: 'chrome',
      recording: recorder.recording,
    });
  const sendUrl = (): void =>
    tabs.active && hub.broadcast({ type: 'url', url: tabs.active.url, timestamp: Date.now() }, 'url');

  sendStatus();
  supervisor.on('connected', sendStatus).on('lost', sendStatus);
  capture.on('running', sendStatus);
  viewport.on('change', sendStatus);
  recorder.on('change', sendStatus);
  tabs.on('change', () => hub.setState({ type: 'tabs', tabs: tabs.list(), timestamp: Date.now() }));
  tabs.on('navigated', (tab) => tab === tabs.active && sendUrl());
  tabs.on('active', sendUrl);
  return {
    grants: ['heartbeat.1', 'notices.1'],
    on: { ping: ({ sentAt }, viewer) => viewer.send({ type: 'pong', sentAt, timestamp: Date.now() }, 'pong') },
  };
}
