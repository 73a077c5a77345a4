/** The agent's tab on the shop. It finds another when a person closes it, or has got further in one of their own. */
export class Shop {
  page;
  #dialog;

  constructor(context, siteUrl) {
    Object.assign(this, { context, siteUrl });
    // With no listener, Playwright dismisses every dialog before the person can answer it.
    context.on('dialog', (dialog) => (this.#dialog = dialog));
  }

  /** The name of the shop's page that a tab shows, which is empty for the home page and undefined for another site. */
  nameOf(page = this.page) {
    const url = page && !page.isClosed() ? page.url() : '';
    return url.startsWith(this.siteUrl) ? new URL(url).pathname.slice(1) : undefined;
  }

  /** Finds a tab on the shop, and reads how far the order has got. */
  async look() {
    await this.dismissDialog();
    const isUsable = (page) => ![undefined, 'approve.html'].includes(this.nameOf(page));
    const usable = [this.page, ...this.context.pages()].find(isUsable);
    if (usable) this.page = usable;
    else await this.open('');
    return this.page.evaluate(() => ({ stage: localStorage.stage, isOrdered: 'order' in localStorage }));
  }

  /** Shows a page of the shop. One that is open already is not loaded again, so that what is in its form stays. */
  async open(name) {
    const tabs = [this.page, ...this.context.pages()].filter((page) => page && !page.isClosed());
    this.page = tabs.find((page) => this.nameOf(page) === name) ?? this.page;
    if (!tabs.includes(this.page))
      this.page = tabs.find((page) => page.url() === 'about:blank') ?? (await this.context.newPage());
    await this.page.bringToFront();
    if (this.nameOf() === name) await this.page.waitForLoadState();
    else await this.page.goto(this.siteUrl + name);
  }

  /** Viewers follow a popup, so one that was left open would hide the agent's work. */
  async closePopups() {
    for (const page of this.context.pages()) if (this.nameOf(page) === 'approve.html') await page.close();
  }

  /** A page answers nothing while its dialog is open. Dismissing fails if a person has answered it already. */
  async dismissDialog() {
    const dialog = this.#dialog;
    this.#dialog = undefined;
    await dialog?.dismiss().catch(() => {});
  }
}
