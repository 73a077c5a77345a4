// What the examples need in order to run from this repository. An application has its own server and bundler instead.
import { once } from 'node:events';
import { fileURLToPath } from 'node:url';
import { startDaemon } from '@browser-stream/daemon';
import { build } from 'vite';
import { serve } from '../demo/serve.js';
import { startDemoSite } from '../demo/site/server.js';

/** Calls `start`, prints the address that it returns, and at Ctrl+C closes whatever was passed to `closeLater`. */
export async function runExample(start) {
  const stop = new AbortController();
  const stopped = once(stop.signal, 'abort');
  for (const signal of ['SIGINT', 'SIGTERM', 'SIGHUP']) process.on(signal, () => stop.abort());
  const opened = [];
  const closeLater = (thing) => (opened.unshift(thing), thing);
  const browserArgs = process.env.AGENT_BROWSER_ARGS?.split(/,\s*(?=-)/).filter(Boolean);
  try {
    const siteUrl = closeLater(await startDemoSite()).url;
    const address = await start({
      siteUrl,
      closeLater,
      browserArgs,
      /** Launches a browser on the demo site, and streams it. */
      streamSite: async () => closeLater(await startDaemon({ url: siteUrl, args: browserArgs })),
      /** Bundles and serves the `index.html` beside `script`. Resolves with its address, with `query` added. */
      async servePage(script, query) {
        await build({ root: fileURLToPath(new URL('.', script)), configFile: false, logLevel: 'error' });
        const { url } = closeLater(await serve(new URL('dist', script)));
        return `${url}?${new URLSearchParams(query)}`;
      },
    });
    console.log(`Open ${address}\nCtrl+C stops the example.`);
    await stopped;
  } catch (error) {
    console.error(error.message);
    process.exitCode = 1;
  } finally {
    for (const thing of opened) await thing.close();
  }
}
