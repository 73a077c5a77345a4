import { relative, dirname, sep } from 'node:path';
import { within } from '../../timing/within.js';
import { callWithElement, stageFiles } from '../input/stage-files.js';
import type { FrameSession } from '../tabs/frame-sessions.js';
import type { Tab } from '../tabs/tab.js';
import type { World } from '../tabs/worlds.js';
import { originOf } from './prompts.js';

// A hung frame never confirms the setting, and must not keep input from the others.
const INTERCEPT_WAIT_MS = 1000;

/** A file that a script made has no place in a folder, and only the page's own world can be told of one. */
async function labelWithPaths({ session: { cdp } }: World, backendNodeId: number, paths: string[]): Promise<void> {
  const { objectId } = (await cdp.send('DOM.resolveNode', { backendNodeId })).object;
  await cdp.send('Runtime.callFunctionOn', {
    objectId,
    functionDeclaration: `function (paths) {
      paths.forEach((value, index) => Object.defineProperty(this.files[index], 'webkitRelativePath', { value }));
    }`,
    arguments: [{ value: paths }],
  });
  if (objectId) cdp.post('Runtime.releaseObject', { objectId });
}

async function ask({ prompts, log }: Tab, world: World, backendNodeId: number, multiple: boolean): Promise<void> {
  const { cdp } = world.session;
  const objectId = await world.handleOf(backendNodeId);
  const run = async (body: string): Promise<unknown> =>
    (
      await cdp.send('Runtime.callFunctionOn', {
        objectId,
        functionDeclaration: `function () { ${body} }`,
        awaitPromise: true,
        returnByValue: true,
      })
    ).result.value;
  const [accept, url, isFolder] = (await run('return [this.accept, origin, this.webkitdirectory]')) as [
    string,
    string,
    boolean,
  ];
  const withdraw = prompts.ask(
    { kind: 'file', origin: originOf(url), multiple, accept: accept.slice(0, 1000), directory: isFolder || undefined },
    {
      answer: () => run("this.dispatchEvent(new Event('cancel', { bubbles: true }))"),
      async setFiles(paths, sizes, folder) {
        const { key, sharesDisk } = await stageFiles(world, { paths, sizes }, log);
        if (sharesDisk) {
          await world.call('unstage', key);
          await cdp.send('DOM.setFileInputFiles', { objectId, files: folder ? [folder] : paths });
        } else {
          await callWithElement(world, 'fillInput', key, objectId);
          const inFolder = folder && paths.map((path) => relative(dirname(folder), path).replaceAll(sep, '/'));
          if (inFolder) await labelWithPaths(world, backendNodeId, inFolder);
          await run('core.calls.announceChoice(this)');
        }
        withdraw();
      },
    },
  );
  // It also ends when the agent sets the files, and rejects when the document goes.
  await run(
    "return new Promise((done) => ['change', 'cancel'].forEach((type) => this.addEventListener(type, () => done(), { once: true })))",
  ).catch(log.unlessGone('waiting for files'));
  withdraw();
  if (objectId) cdp.post('Runtime.releaseObject', { objectId });
}

/** File choosers. They are intercepted only while a person acts, so that the agent's own are left as they were. */
export function watchFileChoosers(tab: Tab): void {
  const { frames, worlds, input, presence } = tab;
  const intercept = ({ cdp }: FrameSession): Promise<unknown> =>
    cdp.attempt('Page.setInterceptFileChooserDialog', { enabled: presence.active });
  presence.on('change', () => {
    const applied = Promise.all(frames.all.map(intercept));
    // The input that shows a person to be there may be the very click that opens a chooser. A busy page takes input
    // ahead of other commands, so that click has to wait for the setting.
    if (presence.active) input.beforeNextAction('intercept choosers', () => within(INTERCEPT_WAIT_MS, applied));
  });
  frames.on('opened', (session) => {
    session.cdp.on('Page.fileChooserOpened', ({ frameId, mode, backendNodeId }) => {
      const world = worlds.all.find((candidate) => candidate.frameId === frameId);
      return world && backendNodeId && ask(tab, world, backendNodeId, mode === 'selectMultiple');
    });
    return presence.active && intercept(session);
  });
}
