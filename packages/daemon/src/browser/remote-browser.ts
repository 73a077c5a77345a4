import { Capture } from './capture.js';
import type { Connector } from './connection.js';
import { PageLog } from './console.js';
import { Follower } from './follow.js';
import { Input } from './input.js';
import { Navigation } from './navigation.js';
import { Presence } from './presence.js';
import { recoverPages } from './recovery.js';
import { Supervisor } from './supervisor.js';
import { Tabs } from './tabs.js';
import { Viewport, type Size } from './viewport.js';

/** Everything that the rest of the daemon can do with a browser. The parts outlive any one connection to it. */
export class RemoteBrowser {
  readonly presence = new Presence();
  readonly supervisor: Supervisor;
  readonly tabs: Tabs;
  readonly follower: Follower;
  readonly viewport: Viewport;
  readonly capture: Capture;
  readonly input: Input;
  readonly log: PageLog;
  readonly navigation: Navigation;

  constructor(connect: Connector, viewport: Size | undefined) {
    const supervisor = (this.supervisor = new Supervisor(connect));
    const tabs = (this.tabs = new Tabs(supervisor));
    this.follower = new Follower(supervisor, tabs, this.presence);
    this.viewport = new Viewport(tabs, viewport);
    this.capture = new Capture(tabs);
    this.input = new Input(supervisor, tabs);
    this.log = new PageLog(tabs);
    this.navigation = new Navigation(supervisor, tabs);
    recoverPages(supervisor, tabs);
    // Playwright dismisses every dialog, the agent's too, on a connection that has no listener for them.
    supervisor.on('connected', ({ context, kind }) => kind !== 'borrowed' && context.on('dialog', () => {}));
    this.capture.on('running', () => this.follower.setPolling(this.capture.running));
    this.capture.on('picture', ({ metadata }) => {
      this.viewport.observe({ width: metadata.deviceWidth, height: metadata.deviceHeight }, metadata.timestamp);
    });
  }

  async start(): Promise<void> {
    await this.supervisor.start();
    await this.tabs.settled();
    await this.follower.findFront();
  }
}
