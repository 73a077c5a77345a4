import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdtempSync, readFileSync, rmSync } from 'node:fs';
import { connect } from 'node:net';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { findBrowser } from '@browser-stream/daemon';
import { chromium } from 'playwright-core';
import { createWebSocketStream, WebSocketServer } from 'ws';
import { installProbes } from './in-viewer.js';
import { startRelay, startSite } from './support.js';

const NOVNC = '/usr/share/novnc';
const script = (path) => (_, response) =>
  response.writeHead(200, { 'Content-Type': 'text/javascript' }).end(readFileSync(NOVNC + path));
const routes = new Proxy(
  { '/': '<body style="margin:0"><browser-stream style="display:block;width:1280px;height:720px"></browser-stream>' },
  { get: (own, path) => own[path] ?? (/^\/(core|vendor)\/[\w/-]+\.js$/.test(path) ? script(path) : undefined) },
);

/** Runs in the viewer's page, and gives noVNC the little of our element's face that the probes use. */
async function connectNoVnc(url) {
  const { default: RFB } = await import('/core/rfb.js');
  const stream = document.querySelector('browser-stream');
  const rfb = new RFB(stream.attachShadow({ mode: 'open' }).appendChild(document.createElement('div')), url);
  await new Promise((resolve) => rfb.addEventListener('connect', resolve));
  const display = rfb._display;
  const { flip } = display;
  let seq = 0;
  display.flip = (fromQueue) => {
    const isDrawn = (fromQueue || !display._renderQ.length) && display._damageBounds.right > 0;
    flip.call(display, fromQueue);
    if (isDrawn) stream.dispatchEvent(new CustomEvent('stream-frame', { detail: { seq: ++seq } }));
  };
  const pointer = (x, y, buttons) => RFB.messages.pointerEvent(rfb._sock, x, y, buttons);
  const WHEEL_DOWN = 16;
  stream.client = {
    send({ eventType, x, y, key }) {
      if (key) rfb.sendKey(key.charCodeAt(0), null, eventType === 'keyDown');
      else if (eventType === 'mouseWheel') [WHEEL_DOWN, 0].forEach((buttons) => pointer(x, y, buttons));
      else pointer(x, y, Number(eventType === 'mousePressed'));
    },
  };
}

/** The same browser on TigerVNC, seen through noVNC, with the face of `startRig`. */
export async function startVncRig(_, site, viewers) {
  const folder = mkdtempSync(join(tmpdir(), 'bs-vnc-'));
  const socketPath = join(folder, 'vnc');
  const serving = ['-rfbport', '-1', '-rfbunixpath', socketPath, '-SecurityTypes', 'None', '-nolisten', 'tcp'];
  const server = spawn('Xtigervnc', ['-displayfd', '3', '-geometry', '1280x720', '-depth', '24', ...serving], {
    stdio: ['ignore', 'ignore', 'ignore', 'pipe'],
  });
  const [number] = await once(server.stdio[3], 'data');
  const browser = await chromium.launchPersistentContext(join(folder, 'profile'), {
    executablePath: findBrowser(),
    headless: false,
    viewport: null,
    env: { ...process.env, DISPLAY: `:${parseInt(number)}` },
    args: ['--kiosk', '--test-type', '--window-position=0,0', '--window-size=1280,720', '--disable-smooth-scrolling'],
  });
  const [remote] = browser.pages();
  // VNC has only whole notches of the wheel, each far longer than the others' events.
  await remote.addInitScript(
    `addEventListener('wheel', (event) => { event.preventDefault(); scrollBy(0, 10) }, { passive: false })`,
  );
  const bridge = new WebSocketServer({ host: '127.0.0.1', port: 0 }).on('connection', (socket) => {
    const [viewer, vnc] = [createWebSocketStream(socket), connect(socketPath)];
    viewer
      .on('error', () => vnc.destroy())
      .pipe(vnc.on('error', () => viewer.destroy()))
      .pipe(viewer);
  });
  await once(bridge, 'listening');
  const novnc = await startSite(routes);

  async function withViewer(path, link, work) {
    await remote.goto(site.url + path);
    const relay = await startRelay(bridge.address().port, { ...link });
    const page = await viewers.browser.newPage({ viewport: { width: 1400, height: 900 } });
    try {
      await page.goto(novnc.url);
      await page.evaluate(connectNoVnc, relay.url);
      await page.evaluate(installProbes);
      await sleep(3000);
      const probe = (name, argument) =>
        page.evaluate(([name, argument]) => window.probes[name](argument), [name, argument]);
      const measure = async (act, before = relay.bytesDown) => ({
        ...(await act()),
        kilobytes: (relay.bytesDown - before) / 1000,
      });
      return await work({ probe, measure, page });
    } finally {
      await page.close();
      relay.close();
    }
  }
  async function close() {
    await Promise.all([browser.close(), novnc.close()]);
    bridge.close();
    server.kill();
    await once(server, 'exit');
    rmSync(folder, { recursive: true, force: true });
  }
  return { server: { close }, withViewer };
}
