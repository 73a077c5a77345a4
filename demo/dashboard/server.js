import { serve } from '../serve.js';
import { agentRoutes } from './agent-routes.js';

/** Serves the dashboard for a daemon. Resolves to `{ url, close }`. */
export function startDashboard({ daemon, siteUrl, port }) {
  const config = JSON.stringify({ src: daemon.url, script: new URL('browser-stream.js', daemon.viewerUrl) });
  return serve(new URL('public', import.meta.url), {
    port,
    routes: {
      'GET /config.json': (_, response) => response.writeHead(200, { 'Content-Type': 'application/json' }).end(config),
      ...agentRoutes({ daemon, siteUrl }),
    },
  });
}
