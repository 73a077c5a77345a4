import type { PageCore } from './core.js';

/** Reports that the page was clicked or typed in. It never reports which key. */
export function watchInput(core: PageCore): void {
  const takesText = (node: EventTarget | null | undefined): boolean =>
    node instanceof HTMLElement && (node.isContentEditable || core.isTextField(node));

  core.listen(['pointerdown'], (event) => core.report('input', { isTextEntry: takesText(event.composedPath()[0]) }));
  core.listen(['keydown'], ({ key }) =>
    core.report('input', { isTextEntry: key !== 'Enter' && takesText(core.active()) }),
  );
}
