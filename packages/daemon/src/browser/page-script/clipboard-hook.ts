/**
 * Tells our isolated world what a page writes with `navigator.clipboard`, and returns a function that undoes this. No
 * event says so, and reading the clipboard back could give away what its machine's owner had copied.
 *
 * It runs in the page's own world from its source text, so it can use nothing outside itself. The page can forge what
 * it sends, which gains it no more than calling the clipboard would.
 */
export function hookClipboard(eventName: string): () => void {
  const prototype = globalThis.Clipboard?.prototype;
  if (!prototype) return () => {};
  const { write, writeText } = prototype;
  const read = async ([item]: ClipboardItem[], type: string): Promise<string> =>
    item?.types.includes(type) ? (await item.getType(type)).text() : '';
  const hook = <Method extends (content: never) => Promise<void>>(
    method: Method,
    describe: (content: never) => Promise<string[]>,
  ): Method =>
    new Proxy(method, {
      apply(target, clipboard, args) {
        // A script that an agent evaluates has no address, and is not handling a real event.
        const outermost = String(new Error().stack).split('\n').slice(2).at(-1) ?? '';
        const byAgent = !window.event?.isTrusted && /^[^/]*<anonymous>:\d+:\d+\)?$/.test(outermost);
        const writing: Promise<void> = Reflect.apply(target, clipboard, args);
        if (byAgent) return writing;
        return writing.then(async () => {
          const detail = JSON.stringify(await describe(args[0] as never));
          dispatchEvent(new CustomEvent(eventName, { detail }));
        });
      },
    });
  const hooks = {
    writeText: hook(writeText, async (text: unknown) => [String(text), '']),
    write: hook(write, (items: ClipboardItem[]) => Promise.all([read(items, 'text/plain'), read(items, 'text/html')])),
  };
  Object.assign(prototype, hooks);
  return () => {
    if (prototype.write === hooks.write) prototype.write = write;
    if (prototype.writeText === hooks.writeText) prototype.writeText = writeText;
  };
}
