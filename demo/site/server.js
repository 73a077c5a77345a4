import { serve } from '../serve.js';

/** Serves the site that the demo streams, on a free loopback port. Resolves to `{ url, close }`. */
export function startDemoSite() {
  return serve(new URL('public', import.meta.url));
}
