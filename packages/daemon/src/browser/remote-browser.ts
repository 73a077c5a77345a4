import { Problem } from '../errors.js';
import type { Log } from '../log/log.js';
import type { Size } from '../size.js';
import { within } from '../timing/within.js';
import { MediaPage } from './capture/media-page.js';
import { Mp4Recorder } from './capture/mp4-recorder.js';
import { captureSound } from './capture/sound.js';
import { VideoEncoders } from './capture/video-encoders.js';
import type { Connector } from './connection/connection.js';
import { recoverPages } from './connection/recovery.js';
import { Supervisor } from './connection/supervisor.js';
import { watchAuth } from './prompts/auth.js';
import { keepDialogsOpen } from './prompts/playwright-dialogs.js';
import { AgentTab } from './tabs/agent-tab.js';
import { PageConsole } from './tabs/console.js';
import { Downloads } from './tabs/downloads.js';
import { Foreground } from './tabs/foreground.js';
import { FrontTabs } from './tabs/front-tabs.js';
import { TabList } from './tabs/tab-list.js';
import type { Tab } from './tabs/tab.js';
import { Viewport } from './tabs/viewport.js';

const OPEN_WAIT_MS = 30_000;

export interface BrowserSettings {
  viewport?: Size;
  scale: number;
  downloadFolder: string;
  maxFileBytes: number;
}

/** What belongs to a browser as a whole. These parts outlive any one connection to it; the rest belongs to a `Tab`. */
export class RemoteBrowser {
  readonly supervisor: Supervisor;
  readonly tabs: TabList;
  readonly agentTab: AgentTab;
  readonly foreground: Foreground;
  readonly viewport: Viewport;
  readonly console: PageConsole;
  readonly downloads: Downloads;
  readonly media: MediaPage;
  readonly video: VideoEncoders;
  readonly recorder: Mp4Recorder;
  /** Resolves when the pages of a relaunched browser are open again. */
  readonly pagesRestored: () => Promise<unknown>;
  #personInvited = false;

  constructor(connect: Connector, { viewport, scale, downloadFolder, maxFileBytes }: BrowserSettings, log: Log) {
    const supervisor = (this.supervisor = new Supervisor(connect, log));
    const tabs = (this.tabs = new TabList(supervisor));
    this.viewport = new Viewport(tabs, viewport, scale);
    const front = new FrontTabs(tabs);
    this.agentTab = new AgentTab(supervisor, tabs, front);
    this.foreground = new Foreground(front);
    this.console = new PageConsole(tabs);
    this.downloads = new Downloads(supervisor, tabs, downloadFolder, maxFileBytes);
    this.media = new MediaPage(supervisor);
    this.video = new VideoEncoders(this.media);
    captureSound(tabs, this.media);
    this.recorder = new Mp4Recorder(log);
    this.pagesRestored = recoverPages(supervisor, tabs, this.agentTab);
    keepDialogsOpen(supervisor, tabs);
    watchAuth(supervisor, tabs);
    tabs.on('added', (tab) => tab.presence.invite(this.#personInvited));
  }

  async start(): Promise<void> {
    await this.supervisor.start();
    await this.tabs.settled();
    await this.agentTab.findFirst();
  }

  /** While the agent waits for a person, the dialogs and choosers of every tab are that person's. */
  invitePerson(invited: boolean): void {
    this.#personInvited = invited;
    for (const tab of this.tabs.all) tab.presence.invite(invited);
  }

  /** Navigates the agent's tab, at its owner's command. */
  async open(url: URL): Promise<Tab> {
    await this.tabs.settled();
    const tab = this.agentTab.current ?? (await this.tabs.openForViewer(undefined));
    await tab.navigation.interrupt();
    const opened = await within(
      OPEN_WAIT_MS,
      tab.navigation.open(url).then(() => true),
    );
    if (!opened) throw new Problem(`${url.host} has not answered in 30 s. Check the address, and that the site is up.`);
    return tab;
  }
}
