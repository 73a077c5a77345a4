import { watchClipboard } from './clipboard.js';
import { createCore } from './core.js';
import { watchCursor } from './cursor.js';
import { watchFocus } from './focus.js';
import { watchPickers } from './pickers.js';

const PARTS = [watchCursor, watchFocus, watchClipboard, watchPickers];

/**
 * The script for each frame's isolated world. It is made of the source text of these functions, so none of them may
 * use anything from outside its own body.
 */
export function pageScript(binding: string): string {
  return `globalThis.core ??= (() => {
    const core = (${createCore})((json) => globalThis.${binding}?.(json));
    for (const part of [${PARTS.join(', ')}]) part(core);
    return core;
  })()`;
}
