import { once } from 'node:events';
import { WebSocket } from 'ws';
import { median, startServer } from './support.js';

const WARM_UP = 200;
const COMMANDS = 2000;

/** Attaches to the first page. `time` resolves with the round trip of one command, in milliseconds. */
async function connect(url) {
  const socket = new WebSocket(url, { perMessageDeflate: false });
  await once(socket, 'open');
  let id = 0;
  let answer;
  socket.on('message', (data) => {
    const message = JSON.parse(data);
    if (message.id === id) answer(message);
  });
  async function send(method, params, sessionId) {
    socket.send(JSON.stringify({ id: ++id, method, params, sessionId }));
    const { result, error } = await new Promise((resolve) => (answer = resolve));
    if (error) throw new Error(`${method}: ${error.message}`);
    return result;
  }
  const { targetInfos } = await send('Target.getTargets');
  const { targetId } = targetInfos.find(({ type }) => type === 'page');
  const { sessionId } = await send('Target.attachToTarget', { targetId, flatten: true });
  return {
    async time() {
      const start = performance.now();
      await send('Runtime.evaluate', { expression: '1' }, sessionId);
      return performance.now() - start;
    },
    close: () => socket.terminate(),
  };
}

/** What the agent's address adds to a command. The routes take turns, so that a slow spell falls on all. */
export async function agentCommand({ server }) {
  const portless = await startServer('browser-stream', { flags: ['--no-cdp-port'] });
  const agentUrl = async ({ cli }) => (await cli('get', 'agent-url')).data.agentUrl;
  try {
    const urls = await Promise.all([server.cdpUrl(), agentUrl(server), agentUrl(portless)]);
    const routes = await Promise.all(urls.map(connect));
    const times = routes.map(() => []);
    for (let count = 0; count < WARM_UP + COMMANDS; count++)
      for (const [index, route] of routes.entries()) times[index].push(await route.time());
    routes.forEach((route) => route.close());
    const [directMs, gatedMs, noPortMs] = times.map((each) => median(each.slice(WARM_UP)));
    return { directMs, addedMs: gatedMs - directMs, addedWithNoPortMs: noPortMs - directMs };
  } finally {
    await portless.close();
  }
}
