import { runExample } from '../run.js';

await runExample(async ({ streamSite }) => {
  const stream = await streamSite();
  // A page on file:// has no origin that the daemon could trust, so it needs a token.
  const token = await stream.createToken({ role: 'control' });
  return new URL(`index.html?${new URLSearchParams({ src: stream.url, token })}`, import.meta.url);
});
