import type { Size } from '../size.js';
import { Capture } from './capture.js';
import type { Connector } from './connection.js';
import { PageLog } from './console.js';
import { Downloads } from './downloads.js';
import { Follower } from './follow.js';
import { FrameSessions } from './frame-sessions.js';
import { Input } from './input.js';
import { Navigation } from './navigation.js';
import { Presence } from './presence.js';
import { watchAuth } from './prompts/auth.js';
import { watchDialogs } from './prompts/dialogs.js';
import { watchFileChoosers } from './prompts/file-chooser.js';
import { watchPickers } from './prompts/pickers.js';
import { Prompts } from './prompts/prompts.js';
import { Recorder } from './recorder.js';
import { recoverPages } from './recovery.js';
import { Supervisor } from './supervisor.js';
import { Tabs } from './tabs.js';
import { TextEntry } from './text.js';
import { VideoEncoders } from './video-encoders.js';
import { Viewport } from './viewport.js';
import { Worlds } from './worlds.js';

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
  readonly worlds: Worlds;
  readonly text: TextEntry;
  readonly prompts: Prompts;
  readonly downloads: Downloads;
  readonly video: VideoEncoders;
  readonly recorder: Recorder;

  constructor(
    connect: Connector,
    { viewport, scale, downloadFolder }: { viewport?: Size; scale: number; downloadFolder: string },
  ) {
    const supervisor = (this.supervisor = new Supervisor(connect));
    const tabs = (this.tabs = new Tabs(supervisor));
    this.follower = new Follower(supervisor, tabs, this.presence);
    this.viewport = new Viewport(tabs, viewport, scale);
    this.capture = new Capture(tabs);
    this.input = new Input(supervisor, tabs);
    this.log = new PageLog(supervisor, tabs);
    this.navigation = new Navigation(supervisor, tabs);
    this.video = new VideoEncoders(supervisor);
    this.recorder = new Recorder(tabs);
    recoverPages(supervisor, tabs);

    const sessions = new FrameSessions(tabs);
    const worlds = (this.worlds = new Worlds(sessions));
    const prompts = (this.prompts = new Prompts(tabs));
    this.text = new TextEntry(tabs, worlds, this.input);
    this.downloads = new Downloads(supervisor, tabs, sessions, downloadFolder);
    watchDialogs(supervisor, tabs, this.presence, prompts);
    watchPickers(worlds, this.input, prompts);
    watchAuth(supervisor, tabs, sessions, prompts);
    watchFileChoosers(sessions, worlds, this.input, this.presence, prompts);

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
