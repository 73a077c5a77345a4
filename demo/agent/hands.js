const GLIDE_MS = 450;
const MOVE_MS = 35;
const KEY_MS = 70;
const REST_MS = 500;

/** Works on one page as a person would, slowly enough to watch. It throws as soon as that page may have changed. */
export class Hands {
  #pointer = { x: 320, y: 200 };

  constructor(shop, turns) {
    Object.assign(this, { shop, turns });
  }

  /** Opens the page of the shop that the next actions are meant for, and resolves with it. */
  async open(name) {
    await this.shop.open(name);
    this.pageName = name;
    await this.rest();
    return this.shop.page;
  }

  get isOffPage() {
    return this.pageName !== undefined && this.shop.nameOf() !== this.pageName;
  }

  async rest(ms = REST_MS) {
    await this.turns.wait(ms);
    if (this.turns.wasInterrupted || this.isOffPage) throw new Error('The page must be looked at again.');
  }

  async pointAt(target) {
    await target.scrollIntoViewIfNeeded();
    const { x, y, width, height } = await target.boundingBox();
    const [from, to] = [this.#pointer, { x: x + width / 2, y: y + height / 2 }];
    const moves = Math.max(1, Math.round((GLIDE_MS * this.turns.pace) / MOVE_MS));
    for (let move = 1; move <= moves; move++) {
      const part = (1 - Math.cos((Math.PI * move) / moves)) / 2;
      this.#pointer = { x: from.x + (to.x - from.x) * part, y: from.y + (to.y - from.y) * part };
      await target.page().mouse.move(this.#pointer.x, this.#pointer.y);
      await this.rest(GLIDE_MS / moves);
    }
  }

  async click(target) {
    await this.pointAt(target);
    await target.click();
  }

  /** Goes on from where its own typing stopped, and leaves alone anything else that a person has put there. */
  async type(field, text) {
    const rest = (value) => (text.startsWith(value) ? text.slice(value.length) : '');
    if (!rest(await field.inputValue())) return;
    await this.click(field);
    await field.press('End');
    for (let left; (left = rest(await field.inputValue())); await this.rest(KEY_MS)) await field.press(left[0]);
    await this.rest();
  }

  /** Calls `choose(field)` unless a person has made the choice. A click would open a picker on every viewer. */
  async pick(field, choose) {
    if (await field.inputValue()) return;
    await this.pointAt(field);
    await choose(field);
    await this.rest();
  }
}
