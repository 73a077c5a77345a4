import { describe, expect, test } from 'vitest';
import { forThisTest, portOf } from '../support/fixtures.ts';
import { NGINX, startNginx } from '../support/nginx.ts';
import { connectViewer } from '../support/raw-viewer.ts';
import {
  daemon,
  exchangeFiles,
  remote,
  startMock,
  streamColour,
  tokenFor,
  useDaemon,
  useSiteAndViewers,
  viewers,
} from '../support/rigs/proxy.ts';

describe.skipIf(!NGINX)(`behind the manual's nginx${NGINX ? '' : ' (skipped: nginx is not installed)'}`, () => {
  useSiteAndViewers();
  useDaemon();

  const statusOf = (url, { ca }) =>
    connectViewer(url, { ca }).then(
      (viewer) => viewer.close().then(() => 101),
      ({ message }) => Number(/\d{3}$/.exec(message)),
    );

  test('the viewer page works over TLS under a prefix, and no token is logged', async () => {
    const [nginx, token] = [await forThisTest(startNginx(portOf(daemon.url))), await tokenFor('control')];
    expect(await statusOf(nginx.url, nginx)).toBe(401);
    const page = await forThisTest(viewers.browser.newPage({ ignoreHTTPSErrors: true }));
    await page.goto(`${nginx.viewerUrl.slice(0, -1)}?token=${token}`);
    await exchangeFiles(page, remote);
    expect(await page.evaluate(async () => (await fetch('healthz')).json())).toEqual({ ok: true });
    expect(nginx.logs()).toMatch(/PUT \/browsers\/checkout\/files\/\S+ 204/);
    expect(nginx.logs()).not.toContain(token);
  });

  test('a daemon that was given no secret is not opened to the world', async () => {
    const stream = await streamColour('blue');
    const nginx = await forThisTest(startNginx(portOf(stream.url)));
    expect(await statusOf(nginx.url, nginx)).toBe(403);
    expect(await statusOf(`${nginx.url}?token=${await stream.createToken({ role: 'view' })}`, nginx)).toBe(101);
  });

  test('an outage puts no token in a log', async () => {
    const mock = Object.assign(await startMock(), { down: true });
    const [nginx, token] = [await forThisTest(startNginx(portOf(mock.url))), await tokenFor('control')];
    expect(await statusOf(`${nginx.url}?token=${token}`, nginx)).toBe(502);
    await expect.poll(nginx.logs).toContain(' 502 ');
    expect(nginx.logs()).not.toContain(token);
  });
});
