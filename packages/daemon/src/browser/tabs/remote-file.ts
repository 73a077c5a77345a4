import { Problem } from '../../errors.js';
import { LIMITS } from '../../limits.js';
import { within } from '../../timing/within.js';
import type { World } from './worlds.js';

export const UNREADABLE = 'It was saved by the remote browser, where this stream cannot read it.';
const ANSWER_MS = 10_000;

async function inTime<Answer>(asking: Promise<Answer>): Promise<Answer> {
  const answer = await within(ANSWER_MS, asking);
  if (!answer) throw new Problem(UNREADABLE);
  return answer;
}

/**
 * Reads a file on the browser's own disk over CDP, through a file input that only our isolated world can see. The path
 * must be one that the browser itself reported.
 */
export async function* readRemoteFile({ session: { cdp }, contextId }: World, path: string): AsyncGenerator<Buffer> {
  const expression =
    "Object.assign(document.createElementNS('http://www.w3.org/1999/xhtml', 'input'), { type: 'file' })";
  const { objectId } = (await inTime(cdp.send('Runtime.evaluate', { contextId, expression }))).result;
  const functionDeclaration = `async function (start, end) {
    return new Uint8Array(await this.files[0].slice(start, end).arrayBuffer()).toBase64();
  }`;
  try {
    await inTime(cdp.send('DOM.setFileInputFiles', { objectId, files: [path] }));
    for (let start = 0; ; start += LIMITS.cdpChunkBytes) {
      const range = [{ value: start }, { value: start + LIMITS.cdpChunkBytes }];
      const { result, exceptionDetails } = await inTime(
        cdp.send('Runtime.callFunctionOn', {
          objectId,
          functionDeclaration,
          arguments: range,
          awaitPromise: true,
          returnByValue: true,
        }),
      );
      if (exceptionDetails) throw new Problem(UNREADABLE);
      if (!result.value) return;
      yield Buffer.from(result.value as string, 'base64');
    }
  } finally {
    if (objectId) cdp.post('Runtime.releaseObject', { objectId });
  }
}
