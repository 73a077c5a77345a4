import { isDeepStrictEqual } from 'node:util';
import { ignore } from '../../errors.js';
import type { FrameSession, FrameSessions } from '../frame-sessions.js';
import type { Input } from '../input.js';
import type { Presence } from '../presence.js';
import type { World, Worlds } from '../worlds.js';
import { originOf, type Prompts } from './prompts.js';

/** A browser in another container gets empty files from our paths, so they are tried on an input of our own first. */
async function checkReadable({ session: { cdp }, contextId }: World, files: string[], sizes: number[]): Promise<void> {
  const expression = "Object.assign(document.createElement('input'), { type: 'file', multiple: true })";
  const { objectId } = (await cdp.send('Runtime.evaluate', { contextId, expression })).result;
  await cdp.send('DOM.setFileInputFiles', { objectId, files });
  const functionDeclaration = 'function () { return [...this.files].map((file) => file.size) }';
  const { result } = await cdp.send('Runtime.callFunctionOn', { objectId, functionDeclaration, returnByValue: true });
  if (!isDeepStrictEqual(result.value, sizes))
    throw new Error("The browser cannot read the daemon's files. Run both with the same temporary folder.");
}

async function ask(world: World, backendNodeId: number, multiple: boolean, prompts: Prompts): Promise<void> {
  const { cdp } = world.session;
  const objectId = await world.hold(backendNodeId);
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
    world.tab,
    { kind: 'file', origin: originOf(url), multiple, accept: accept.slice(0, 1000) },
    {
      answer: () => run("this.dispatchEvent(new Event('cancel', { bubbles: true }))").catch(ignore),
      async setFiles(files, sizes) {
        // The browser would take the files for a cancellation, and the person would not learn why.
        if (await run('return this.webkitdirectory'))
          throw new Error('This page asks for a folder, which cannot be uploaded.');
        await checkReadable(world, files, sizes);
        await cdp.send('DOM.setFileInputFiles', { objectId, files });
        withdraw();
      },
    },
  );
  // It also ends when the agent sets the files, and rejects when the document goes.
  await run(
    "return new Promise((done) => ['change', 'cancel'].forEach((type) => this.addEventListener(type, () => done(), { once: true })))",
  ).catch(ignore);
  withdraw();
  if (objectId) await cdp.send('Runtime.releaseObject', { objectId });
}

/** File choosers. They are intercepted only while a person drives, so that the agent's own are left as they were. */
export function watchFileChoosers(
  sessions: FrameSessions,
  worlds: Worlds,
  input: Input,
  presence: Presence,
  prompts: Prompts,
): void {
  const intercept = ({ cdp }: FrameSession): Promise<unknown> =>
    cdp.send('Page.setInterceptFileChooserDialog', { enabled: presence.active }).catch(ignore);
  presence.on('change', () => {
    for (const session of sessions.of()) {
      const applied = intercept(session);
      // The input that shows a person to be there may be the very click that opens a chooser.
      if (presence.active && session.tab.id === input.target) input.afterSetting(applied);
    }
  });
  sessions.on('opened', (session) => {
    if (presence.active) void intercept(session);
    session.cdp.on('Page.fileChooserOpened', ({ frameId, mode, backendNodeId }) => {
      const world = worlds.of(session.tab).find((candidate) => candidate.frameId === frameId);
      if (world && backendNodeId) ask(world, backendNodeId, mode === 'selectMultiple', prompts).catch(ignore);
    });
  });
}
