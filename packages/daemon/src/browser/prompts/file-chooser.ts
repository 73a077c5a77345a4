import { isDeepStrictEqual } from 'node:util';
import { Problem } from '../../errors.js';
import { within } from '../../timing/within.js';
import type { FrameSession } from '../tabs/frame-sessions.js';
import type { Tab } from '../tabs/tab.js';
import type { World } from '../tabs/worlds.js';
import { originOf } from './prompts.js';

// A hung frame never confirms the setting, and must not keep input from the others.
const INTERCEPT_WAIT_MS = 1000;

/** A browser in another container gets empty files from our paths, so they are tried on an input of our own first. */
async function checkReadable({ session: { cdp }, contextId }: World, files: string[], sizes: number[]): Promise<void> {
  const expression = "Object.assign(document.createElement('input'), { type: 'file', multiple: true })";
  const { objectId } = (await cdp.send('Runtime.evaluate', { contextId, expression })).result;
  await cdp.send('DOM.setFileInputFiles', { objectId, files });
  const functionDeclaration = 'function () { return [...this.files].map((file) => file.size) }';
  const { result } = await cdp.send('Runtime.callFunctionOn', { objectId, functionDeclaration, returnByValue: true });
  if (!isDeepStrictEqual(result.value, sizes))
    throw new Problem("The browser cannot read the daemon's files. Run both with the same temporary folder.");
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
  const [accept, url] = (await run('return [this.accept, origin]')) as string[];
  const withdraw = prompts.ask(
    { kind: 'file', origin: originOf(url), multiple, accept: accept.slice(0, 1000) },
    {
      answer: () => run("this.dispatchEvent(new Event('cancel', { bubbles: true }))"),
      async setFiles(files, sizes) {
        // The browser would take the files for a cancellation, and the person would not learn why.
        if (await run('return this.webkitdirectory'))
          throw new Problem('This page asks for a folder, which cannot be uploaded.');
        await checkReadable(world, files, sizes);
        await cdp.send('DOM.setFileInputFiles', { objectId, files });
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
