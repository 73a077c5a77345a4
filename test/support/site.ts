import { once } from 'node:events';
import { createServer } from 'node:http';

/** Serves `routes`, which maps a path to an HTML string or to a `(request, response)` function, on loopback. */
export async function startSite(routes) {
  const server = createServer((request, response) => {
    const route = routes[request.url.split('?')[0]];
    if (typeof route === 'function') return route(request, response);
    // An empty answer keeps a missing icon out of the page's console.
    if (route === undefined) return response.writeHead(request.url === '/favicon.ico' ? 204 : 404).end();
    response.writeHead(200, { 'Content-Type': 'text/html; charset=utf-8', 'Cache-Control': 'no-store' }).end(route);
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  return {
    url: `http://127.0.0.1:${server.address().port}`,
    close: () => new Promise((resolve) => server.close(resolve).closeAllConnections()),
  };
}
