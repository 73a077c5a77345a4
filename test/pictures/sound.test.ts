import { findBrowser, startDaemon, startProxy, streamPage } from '@browser-stream/daemon';
import { chromium } from 'playwright-core';
import { afterAll, beforeAll, expect, onTestFinished, test } from 'vitest';
import { forThisTest, watch } from '../support/fixtures.ts';
import { agent, agentOpens, daemon, first, otherSite, routes, show, useTabs } from '../support/rigs/tabs.ts';
import { startViewerBrowser } from '../support/viewer.ts';

const playTone = (frequency) => {
  const context = new AudioContext();
  const tone = new OscillatorNode(context, { frequency });
  tone.connect(context.destination);
  tone.start();
};

/** Runs in the viewer's page, and puts an analyser before its speakers. */
function listenIn() {
  const { connect } = AudioNode.prototype;
  AudioBufferSourceNode.prototype.connect = function () {
    if (window.analyser?.context !== this.context) window.analyser = new AnalyserNode(this.context, { fftSize: 1024 });
    connect.call(this, window.analyser);
  };
  window.pitch = () => {
    const levels = new Float32Array(512).fill(-Infinity);
    window.analyser?.getFloatFrequencyData(levels);
    const loudest = Math.max(...levels);
    return loudest > -40 && window.analyser.context.state === 'running'
      ? Math.round((levels.indexOf(loudest) * 48) / 1024)
      : 0;
  };
}

let viewers;
useTabs();
beforeAll(async () => void (viewers = await startViewerBrowser()));
afterAll(() => viewers?.close());

async function open(src) {
  const viewer = await forThisTest(viewers.open(src, { attributes: 'controls', style: 'width:640px' }));
  await viewer.page.evaluate(listenIn);
  const hearsKilohertz = (pitch) => expect.poll(() => viewer.page.evaluate('pitch()')).toBe(pitch);
  return { ...viewer, hearsKilohertz, button: (name) => viewer.page.getByRole('button', { name, exact: true }) };
}

test('someone who only watches, through a proxy, hears a frame from another site and then the next tab', async () => {
  routes['/frame'] = 'A frame';
  await show(`<iframe src="${otherSite}/frame" allow="autoplay"></iframe>`);
  const proxy = await forThisTest(startProxy(daemon.url));
  const viewer = await open(`${proxy.url}?token=${await proxy.createToken({ role: 'view' })}`);
  await viewer.button('Sound').waitFor();
  await first.frames()[1].evaluate(playTone, 1000);
  await viewer.button('Sound: this tab is playing').click();
  await viewer.hearsKilohertz(1);
  await (await agentOpens('blue')).evaluate(playTone, 3000);
  await viewer.hearsKilohertz(3);
  await viewer.page.evaluate('stream.sound = false');
  await viewer.hearsKilohertz(0);
  expect(agent.context.pages()).toHaveLength(2);
});

test('a sound address works once, and opens no file', async () => {
  const viewer = await watch(`${daemon.url}?ext=sound.1`);
  viewer.send({ type: 'listen' });
  const { url } = await viewer.waitFor('sound_url');
  const statusOf = async (path) => (await fetch(daemon.viewerUrl + path)).status;
  expect([await statusOf(url.replace('sound', 'files')), await statusOf(url), await statusOf(url)]).toEqual([
    404, 200, 404,
  ]);
});

test('a browser that the daemon did not launch has no sound, and the person is told', async () => {
  const owner = await chromium.launch({ executablePath: findBrowser() });
  onTestFinished(() => owner.close());
  const viewer = await open((await forThisTest(streamPage(await owner.newPage()))).url);
  await viewer.button('Sound').click();
  await viewer.page.getByText('Sound needs a full Chrome or Chromium that the daemon launched').waitFor();
});

test.skipIf(process.platform !== 'linux' || process.env.DISPLAY)('a visible window needs a desktop', async () => {
  await expect(startDaemon({ headed: true })).rejects.toThrow(/DISPLAY is not set/);
});
