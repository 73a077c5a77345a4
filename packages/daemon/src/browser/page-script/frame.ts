// The script that runs in an isolated world of every frame.
import { watchAppLinks } from './app-links.js';
import { watchClipboard } from './clipboard.js';
import { createCore, type PageCore } from './core.js';
import { watchCursor } from './cursor.js';
import { watchFind } from './find.js';
import { watchFocus } from './focus.js';
import { watchInput } from './input.js';
import { watchMenu } from './menu.js';
import { REPORT_BINDING } from './names.js';
import { watchPickers } from './pickers.js';
import { watchRequests } from './requests.js';
import { watchSuggestions } from './suggestions.js';
import { watchTouch } from './touch.js';
import { watchView } from './view.js';

const world = globalThis as { core?: PageCore; [REPORT_BINDING]?: (json: string) => void };

// Chromium may run the script twice in a document that was loading when we attached.
if (!world.core) {
  const core = (world.core = createCore((json) => world[REPORT_BINDING]?.(json)));
  const watchers = [
    watchFind,
    watchMenu,
    watchSuggestions,
    watchTouch,
    watchInput,
    watchCursor,
    watchFocus,
    watchClipboard,
    watchPickers,
    watchView,
    watchRequests,
    watchAppLinks,
  ];
  for (const watch of watchers) watch(core);
}
