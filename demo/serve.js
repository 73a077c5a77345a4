import { once } from 'node:events';
import { createServer } from 'node:http';
import { fileURLToPath } from 'node:url';
import { createServer as createVite } from 'vite';

const LOCAL_HOST = /^(127\.0\.0\.1|localhost)(:\d+)?$/;

/** Serves a folder's files as they are, on loopback. `routes` maps names like `POST /agent` to request handlers. */
export async function serve(folder, { port = 0, routes = {} } = {}) {
  const root = fileURLToPath(folder);
  // As a public folder the pages get no reload script, whose logging would show in the console feed.
  const vite = await createVite({
    root,
    publicDir: root,
    configFile: false,
    appType: 'custom',
    logLevel: 'error',
    optimizeDeps: { noDiscovery: true },
    server: { middlewareMode: true, ws: false, watch: null, cors: false, fs: { allow: [root] } },
  });
  const server = createServer((request, response) => {
    // Another site can point a name of its own at this address, or frame the page and steer a person's clicks.
    if (!LOCAL_HOST.test(request.headers.host)) return response.writeHead(403).end('Open this page at 127.0.0.1.');
    response.setHeader('Content-Security-Policy', "frame-ancestors 'self'");
    const [path] = request.url.split('?');
    const route = routes[`${request.method} ${path}`];
    if (route) return route(request, response);
    request.url = path === '/' ? '/index.html' : path;
    vite.middlewares(request, response);
  });
  const close = async () => {
    server.close().closeAllConnections();
    await vite.close();
  };
  try {
    await once(server.listen(port, '127.0.0.1'), 'listening');
  } catch (error) {
    await close();
    throw error;
  }
  return { url: `http://127.0.0.1:${server.address().port}/`, close };
}
