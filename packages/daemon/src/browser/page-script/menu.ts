import type { PageCore } from './core.js';

const LONGEST_SELECTION = 500_000;

/** Reports what is under a right click, unless the page shows a menu of its own. */
export function watchMenu(core: PageCore): void {
  core.listenLast(['contextmenu'], (event) => {
    if (!core.personIsActing) return;
    // The browser's own menu is in no picture, and in a window it would take the next click.
    event.preventDefault();
    const path = event.composedPath();
    const field = core.active();
    const selection = core.isTextField(field)
      ? field.type === 'password'
        ? ''
        : field.value.slice(field.selectionStart ?? 0, field.selectionEnd ?? 0)
      : String(getSelection());
    core.report('menu', {
      at: core.onScreen({ x: event.clientX, y: event.clientY, width: 0, height: 0 }),
      selection: selection.slice(0, LONGEST_SELECTION),
      editable: core.isTextField(field) || Boolean((field as HTMLElement | null)?.isContentEditable),
      link: path.find((node) => node instanceof HTMLAnchorElement || node instanceof HTMLAreaElement)?.href,
      image: path.find((node) => node instanceof HTMLImageElement)?.currentSrc,
    });
  });
}
