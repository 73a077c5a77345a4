import type { Tab } from '../tabs/tab.js';
import { ContextMenu } from './context-menu.js';
import { Finder } from './finder.js';
import { Suggestions } from './suggestions.js';

/** A tab's everyday tools, which a local browser draws around the page. */
export class Tools {
  readonly finder: Finder;
  readonly menu: ContextMenu;
  readonly suggestions: Suggestions;

  constructor(tab: Tab) {
    this.finder = new Finder(tab);
    this.menu = new ContextMenu(tab);
    this.suggestions = new Suggestions(tab);
  }
}
