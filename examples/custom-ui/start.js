import { runExample } from '../run.js';

await runExample(async ({ streamSite, servePage }) => {
  const stream = await streamSite();
  return servePage(import.meta.url, { src: stream.url });
});
