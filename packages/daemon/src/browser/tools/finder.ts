import { within } from '../../timing/within.js';
import type { Tab } from '../tabs/tab.js';
import type { World } from '../tabs/worlds.js';

const HUNG_FRAME_MS = 3000;

/** Find in page, across all of a tab's frames. */
export class Finder {
  #text = '';
  #index = 0;

  constructor(private readonly tab: Tab) {}

  /** Marks the matches, and shows one: the first from where the page is scrolled to, or the one a `step` from the last. */
  async find(text: string, step: number): Promise<{ count: number; index: number }> {
    if (!text && !this.#text) return { count: 0, index: 0 };
    const { worlds } = this.tab;
    // The page may have changed since the last step, so it is searched again.
    const frames = [...worlds.all].sort((a, b) => Number(b === worlds.top) - Number(a === worlds.top));
    const results = await Promise.all(frames.map((world) => this.#search(world, text)));
    const count = results.reduce((total, [found]) => total + found, 0);
    const isNew = text !== this.#text;
    this.#text = text;
    if (!count) return { count, index: 0 };
    this.#index = ((isNew ? results[0][1] : this.#index + step) + count) % count;
    let rest = this.#index;
    const holder = frames.find((_, at) => rest < results[at][0] || void (rest -= results[at][0]));
    await holder?.call('showMatch', rest);
    return { count, index: this.#index };
  }

  async #search(world: World, text: string): Promise<[count: number, above: number]> {
    const found = await within(
      HUNG_FRAME_MS,
      world.call('find', text).catch(this.tab.log.unlessGone('searching a frame')),
    );
    return Array.isArray(found) ? [Number(found[0]), Number(found[1])] : [0, 0];
  }
}
