import { once } from 'node:events';
import { onTestFinished } from 'vitest';
import { WebSocket, WebSocketServer } from 'ws';

/**
 * Stands in for a browser on another machine: a relay for its CDP address, behind which the daemon's uploads do not
 * exist. `refused` names a command that it rejects, as a hosted browser might.
 */
export async function behindAnotherDisk(cdpUrl, refused = undefined) {
  const server = new WebSocketServer({ host: '127.0.0.1', port: 0 });
  server.on('connection', (daemon) => {
    const browser = new WebSocket(cdpUrl);
    const opened = once(browser, 'open');
    browser.on('message', (data) => daemon.send(String(data)));
    daemon.on('close', () => browser.close());
    daemon.on('message', async (data) => {
      const command = JSON.parse(data);
      const { id, sessionId, method, params } = command;
      if (method === refused) return daemon.send(JSON.stringify({ id, sessionId, error: { message: 'Not allowed' } }));
      if (method === 'DOM.setFileInputFiles')
        params.files = params.files.map((path) => path.replace('/uploads/', '/absent/'));
      await opened;
      browser.send(JSON.stringify(command));
    });
  });
  await once(server, 'listening');
  onTestFinished(() => server.close());
  return `ws://127.0.0.1:${server.address().port}`;
}
