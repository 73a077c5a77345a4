import { Emitter } from '../../emitter.js';
import { describeError } from '../../errors.js';
import type { FrameSession } from '../tabs/frame-sessions.js';
import type { TabList } from '../tabs/tab-list.js';
import type { Tab } from '../tabs/tab.js';
import type { HiddenPage } from './hidden-page.js';
import type { MediaPage } from './media-page.js';

export const NO_SOUND = 'Sound needs a full Chrome or Chromium that the daemon launched itself.';

/** One tab's sound. It is captured only while someone listens. */
export class TabSound extends Emitter<{ packet: [opus: Buffer]; audible: []; failed: [why: string]; needs: [] }> {
  isAudible = false;
  /** Whether the page has played something since it loaded, be it silent or not. */
  hasPlayed = false;
  listeners = 0;

  constructor(tab: Tab) {
    super(tab.log);
    if (tab.connection.kind !== 'launched') return;
    const notePlayed = (): void => {
      this.hasPlayed = true;
      this.emit('needs');
    };
    // Only the extension can tell what is audible, and its page costs a process. These say when it is worth asking.
    tab.frames.on('opened', ({ cdp }: FrameSession) => {
      cdp.on(
        'Media.playerEventsAdded',
        ({ events }) => events.some(({ value }) => value.includes('kPlay')) && notePlayed(),
      );
      cdp.on('WebAudio.contextCreated', ({ context }) => context.contextType === 'realtime' && notePlayed());
      cdp.post('Media.enable');
      cdp.post('WebAudio.enable');
    });
    tab.on('navigated', (newDocument) => (this.hasPlayed &&= !newDocument));
  }

  get isPlaying(): boolean {
    return this.isAudible && this.listeners > 0;
  }

  /** Returns a function that stops listening. */
  listen(onPacket: (opus: Buffer) => void): () => void {
    const unsubscribe = this.on('packet', onPacket);
    this.listeners++;
    this.emit('needs');
    return () => {
      unsubscribe();
      this.listeners--;
      this.emit('needs');
    };
  }
}

/** Keeps the media page capturing the tabs that have listeners, and passes on what it reports. */
export function captureSound(tabs: TabList, media: MediaPage): void {
  const capturedBy = new WeakMap<Tab, HiddenPage | undefined>();
  const needsPage = ({ sound }: Tab): boolean => sound.hasPlayed || sound.isAudible || sound.listeners > 0;
  media.isNeeded = () => tabs.all.some(needsPage);

  const update = (tab: Tab): void => {
    const { sound, targetId } = tab;
    if (needsPage(tab)) media.warm();
    const { page, problem, canCapture } = media;
    if (sound.listeners && (problem || (page && !canCapture))) return sound.emit('failed', problem ?? NO_SOUND);
    const wanted = sound.listeners ? page : undefined;
    if (wanted === capturedBy.get(tab)) return;
    capturedBy.set(tab, wanted);
    page
      ?.evaluate(`media.listen("${targetId}", ${Boolean(wanted)})`)
      .catch((error: unknown) =>
        sound.emit('failed', `This tab's sound cannot be captured (${describeError(error)}).`),
      );
  };
  tabs.on('added', (tab) => tab.sound.on('needs', () => update(tab)));
  media.on('change', () => tabs.all.forEach(update));
  media.on('report', ({ targetId, audible, opus }) => {
    const sound = tabs.all.find((tab) => tab.targetId === targetId)?.sound;
    if (opus) sound?.emit('packet', Buffer.from(opus, 'base64'));
    if (!sound || audible === undefined) return;
    sound.isAudible = audible;
    sound.emit('audible');
  });
}
