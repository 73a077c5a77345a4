import type { Viewport } from '../../browser/viewport.js';
import type { Size } from '../../size.js';
import type { Capability } from '../hub.js';
import type { Viewer } from '../viewer.js';

const SMALLEST = 100;

/** Sizes the page for the viewer that asked first. The next in line takes over when that one leaves or withdraws. */
export function resize(viewport: Viewport): Capability {
  const wishes = new Map<Viewer, Size>();
  let applied: Size | undefined;
  let applying = false;

  // One resize at a time, always to the newest wish, however fast they come.
  const apply = async (): Promise<void> => {
    const [wish] = wishes.values();
    if (applying || wish === applied) return;
    applying = true;
    await viewport.lend((applied = wish));
    applying = false;
    await apply();
  };
  const withdraw = (viewer: Viewer): void => void (wishes.delete(viewer) && apply());
  const clamp = (side: number, limit: number): number => Math.max(SMALLEST, Math.min(side, limit));
  return {
    grants: ['resize.1'],
    leave: withdraw,
    on: {
      resize({ width, height }, viewer) {
        if (!width || !height) return withdraw(viewer);
        wishes.set(viewer, {
          width: clamp(width, viewport.largest.width),
          height: clamp(height, viewport.largest.height),
        });
        return apply();
      },
    },
  };
}
