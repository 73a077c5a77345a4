import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { createServer } from 'node:net';
import { vi } from 'vitest';
import which from 'which';

export const hasWebKit = ['WebKitWebDriver', 'Xvfb'].every((name) => which.sync(name, { nothrow: true }));

/** WebDriver's codes for keys that type nothing. */
export const KEY = { Backspace: '\uE003', Tab: '\uE004', Enter: '\uE007', Control: '\uE009', Escape: '\uE00C' };

async function freePort() {
  const server = createServer().listen(0, '127.0.0.1');
  await once(server, 'listening');
  const { port } = server.address();
  await once(server.close(), 'close');
  return port;
}

/** WebKitGTK on a display of its own, since it has no headless mode. It is driven over plain WebDriver. */
export async function startWebKit() {
  const display = spawn('Xvfb', ['-displayfd', '1', '-screen', '0', '1280x900x24'], {
    stdio: ['ignore', 'pipe', 'ignore'],
  });
  const [number] = await once(display.stdout, 'data');
  const port = await freePort();
  const env = { ...process.env, DISPLAY: `:${Number(number)}` };
  const driver = spawn('WebKitWebDriver', [`--port=${port}`], { env, stdio: 'ignore' });

  async function call(method, path, body) {
    const response = await fetch(`http://127.0.0.1:${port}${path}`, { method, body: JSON.stringify(body) });
    const { value } = await response.json();
    if (!response.ok) throw new Error(`${path}: ${value.error} ${value.message}`);
    return value;
  }
  await vi.waitFor(() => call('GET', '/status'), { timeout: 20_000 });
  const { sessionId } = await call('POST', '/session', { capabilities: {} });
  const post = (path, body) => call('POST', `/session/${sessionId}/${path}`, body);
  const act = (type, actions) => post('actions', { actions: [{ type, id: type, actions }] });
  const [down, up] = ['keyDown', 'keyUp'].map((type) => (value) => ({ type, value }));
  const moveTo = ({ x, y }) => ({ type: 'pointerMove', x: Math.round(x), y: Math.round(y) });

  return {
    goto: (url) => post('url', { url }),
    evaluate: (expression) => post('execute/sync', { script: `return ${expression}`, args: [] }),
    click: (point) =>
      act('pointer', [moveTo(point), { type: 'pointerDown', button: 0 }, { type: 'pointerUp', button: 0 }]),
    wheel: (point, deltaY) => act('wheel', [{ type: 'scroll', ...point, deltaX: 0, deltaY }]),
    type: (text) =>
      act(
        'key',
        [...text].flatMap((key) => [down(key), up(key)]),
      ),
    chord: (modifier, key) => act('key', [down(modifier), down(key), up(key), up(modifier)]),
    async close() {
      await call('DELETE', `/session/${sessionId}`);
      for (const child of [driver, display]) if (child.kill()) await once(child, 'exit');
    },
  };
}
