import { Problem } from '../../errors.js';
import type { Tab } from '../tabs/tab.js';
import type { World } from '../tabs/worlds.js';
import { stageFiles, type StoredFiles } from './stage-files.js';

const NOT_TAKEN = 'Nothing there takes these files. Drop them on a file field or a drop area.';

interface Point {
  x: number;
  y: number;
}

/** The id of the frame whose element is at a point of a document, if there is one. */
async function frameAt({ session: { cdp }, contextId }: World, { x, y }: Point): Promise<string | undefined> {
  const expression = `core.calls.elementAt(${x}, ${y})`;
  const { objectId } = (await cdp.send('Runtime.evaluate', { contextId, expression })).result;
  if (!objectId) return undefined;
  const { node } = await cdp.send('DOM.describeNode', { objectId });
  cdp.post('Runtime.releaseObject', { objectId });
  return node.frameId;
}

/** Drops files on whatever is at a point of the tab, in whichever frame that is. */
export async function drop({ worlds, cdp, log }: Tab, point: Point, files: StoredFiles): Promise<void> {
  // A pinch zoom shifts the picture against the document.
  const { offsetX, offsetY } = (await cdp.send('Page.getLayoutMetrics')).cssVisualViewport;
  for (let world = worlds.top; world;) {
    const origin = await world.toTab({ x: 0, y: 0, width: 0, height: 0 });
    const shift = world === worlds.top ? { x: offsetX, y: offsetY } : { x: -origin.x, y: -origin.y };
    const at = { x: point.x + shift.x, y: point.y + shift.y };
    const frameId = await frameAt(world, at);
    if (frameId && frameId !== world.frameId) {
      world = worlds.all.find((inner) => inner.frameId === frameId);
      continue;
    }
    const { key } = await stageFiles(world, files, log);
    if (await world.call('drop', key, at.x, at.y)) return;
    break;
  }
  throw new Problem(NOT_TAKEN);
}
