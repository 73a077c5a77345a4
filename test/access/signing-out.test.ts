import { startDaemon } from '@browser-stream/daemon';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { upgradeStatus, watch } from '../support/fixtures.ts';

let daemon;
beforeAll(async () => {
  const authorize = ({ headers }) =>
    headers['x-user'] && {
      role: 'control',
      user: headers['x-user'],
      signedInAt: Number(headers['x-since']) || undefined,
    };
  daemon = await startDaemon({ authorize, viewport: { width: 400, height: 300 } });
});
afterAll(() => daemon.close());

test('a user that `authorize` names loses control at once, and stays out until they sign in again', async () => {
  const [leaving, staying] = await Promise.all(
    ['u1', 'u2'].map((user) => watch(`${daemon.url}?ext=control.1`, { headers: { 'x-user': user } })),
  );
  leaving.send({ type: 'control_action', action: 'take' });
  await staying.waitFor('control', ({ holder }) => holder);
  expect(await daemon.disconnect({ user: 'u1' })).toBe(1);
  expect((await leaving.closed).code).toBe(4006);
  await expect
    .poll(() => staying.last('control'), { timeout: 5000 })
    .toMatchObject({ holder: null, people: [{ user: 'u2' }] });
  const tries = [{}, { 'x-since': '1' }, { 'x-since': String(Date.now()) }].map((more) =>
    upgradeStatus(daemon.url, { 'x-user': 'u1', ...more }),
  );
  expect(await Promise.all(tries)).toEqual([401, 401, 101]);
});

test('a revoked token is refused however it is spelled, for a viewer and for an agent', async () => {
  for (const [role, path] of [
    ['view', ''],
    ['agent', 'cdp'],
  ]) {
    const token = await daemon.createToken({ role });
    const { closed } = await watch(`${daemon.url}${path}?token=${token}`);
    await daemon.disconnect({ token: ` ${token} ` });
    await closed;
    const respelled = token.slice(0, -1) + String.fromCharCode(token.charCodeAt(token.length - 1) + 1);
    expect(
      await Promise.all([token, respelled].map((each) => upgradeStatus(`${daemon.url}${path}?token=${each}`))),
    ).toEqual([401, 401]);
  }
  await expect(daemon.disconnect({})).rejects.toThrow(/either a `user` or a `token`/);
});

test("a guarded daemon's metrics need the admin role", async () => {
  const metrics = async (role) => fetch(`${daemon.viewerUrl}metrics?token=${await daemon.createToken({ role })}`);
  expect((await metrics('control')).status).toBe(403);
  expect(await (await metrics('admin')).text()).toMatch(/^browser_stream_browsers 1$/m);
});
