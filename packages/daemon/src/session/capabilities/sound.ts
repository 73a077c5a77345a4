import { NO_SOUND } from '../../browser/capture/sound.js';
import type { Tab } from '../../browser/tabs/tab.js';
import type { FileAddress, SessionContext, SoundOutlet } from '../context.js';
import type { Viewer } from '../viewer.js';
import type { Views } from '../views.js';

interface Listener {
  address: FileAddress;
  /** Present once the viewer has fetched the address. */
  outlet?: SoundOutlet;
  unsubscribe: (() => void)[];
}

/** Sends each listener the sound of whichever tab it is shown, over a connection that carries no pictures. */
export class Sound {
  readonly #listeners = new Map<Viewer, Listener>();

  constructor(
    private readonly context: SessionContext,
    private readonly views: Views,
  ) {
    views.on('moved', (viewer, tab) => this.#tune(viewer, tab));
  }

  /** A viewer has one address at a time, so asking again ends the one before. */
  offer(viewer: Viewer): void {
    const { browser, transfers } = this.context;
    this.end(viewer);
    const { connection } = browser.supervisor;
    if (connection && !connection.loadExtension) return viewer.notify('sound-unavailable', NO_SOUND);
    const address = transfers.offerSound((outlet) => {
      listener.outlet = outlet;
      this.#tune(viewer, this.views.of(viewer).stream?.tab);
      return () => this.#listeners.get(viewer) === listener && this.end(viewer);
    });
    const listener: Listener = { address, unsubscribe: [] };
    this.#listeners.set(viewer, listener);
    viewer.send({ type: 'sound_url', url: address.url }, 'sound_url');
  }

  end(viewer: Viewer): void {
    const listener = this.#listeners.get(viewer);
    this.#tune(viewer, undefined);
    this.#listeners.delete(viewer);
    listener?.address.revoke();
    listener?.outlet?.end();
  }

  #tune(viewer: Viewer, tab: Tab | undefined): void {
    const listener = this.#listeners.get(viewer);
    if (!listener?.outlet) return;
    for (const unsubscribe of listener.unsubscribe.splice(0)) unsubscribe();
    if (!tab) return;
    listener.unsubscribe.push(tab.sound.on('failed', (why) => viewer.notify('sound-unavailable', why)));
    listener.unsubscribe.push(tab.sound.listen(listener.outlet.write));
  }
}
