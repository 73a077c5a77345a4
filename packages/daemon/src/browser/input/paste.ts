import { setTimeout as sleep } from 'node:timers/promises';
import { Problem } from '../../errors.js';
import type { Tab } from '../tabs/tab.js';
import type { World } from '../tabs/worlds.js';
import { stageFiles, type StoredFiles } from './stage-files.js';

const OTHER_FRAMES_WAIT_MS = 500;
const ASK_AGAIN_MS = 25;
const MOST_TRIES = 20;
const FILES_NOT_TAKEN = 'Nothing there takes a pasted image or file.';

/**
 * The frames that say that they have the keyboard. It waits as long as it takes for the first, since the frame that has
 * it may be busy. After that it waits only briefly, since one that does not have it may be hung.
 */
function askFrames({ worlds, log }: Tab): Promise<World[]> {
  const claims: World[] = [];
  return new Promise((resolve) => {
    let timer: NodeJS.Timeout | undefined;
    const answers = worlds.all.map(async (world) => {
      if (!(await world.call('takesPaste').catch(log.unlessGone('finding the focus')))) return;
      claims.push(world);
      timer ??= setTimeout(() => resolve(claims), OTHER_FRAMES_WAIT_MS);
    });
    const finish = (): void => {
      clearTimeout(timer);
      resolve(claims);
    };
    Promise.all(answers).then(finish, finish);
  });
}

/** Just after the focus crosses between processes, the frame that it left still claims it, so they are asked again. */
export async function findFocusedWorld(tab: Tab): Promise<World | undefined> {
  for (let tries = 1; ; tries++) {
    const claims = await askFrames(tab);
    if (claims.length < 2 || tries === MOST_TRIES) return claims[0];
    await sleep(ASK_AGAIN_MS);
  }
}

/** The browser's own clipboard is left alone: it may be its owner's, and the text may be a password. */
export async function paste(tab: Tab, text: string, html = '', files?: StoredFiles): Promise<void> {
  const world = await findFocusedWorld(tab);
  const staged = world && files && (await stageFiles(world, files, tab.log));
  const rest = world ? await world.call('paste', text, html, staged?.key ?? '') : text;
  if (rest) await tab.cdp.send('Input.insertText', { text: String(rest) });
  else if (files && (rest === null || !world)) throw new Problem(FILES_NOT_TAKEN);
}
