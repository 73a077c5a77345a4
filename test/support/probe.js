// Loaded into a daemon with --import. On SIGUSR2 it collects garbage and prints what the process still holds.
import { EventEmitter } from 'node:events';
import { Session } from 'node:inspector/promises';
import { setImmediate as nextTurn } from 'node:timers/promises';
import { chromium } from 'playwright-core';

const MB = 2 ** 20;
const inspector = new Session();
inspector.connect();

function baseClassOf(object) {
  const parent = Object.getPrototypeOf(object);
  return parent === Object.prototype ? object : baseClassOf(parent);
}

/** Adds up `measure` over every live object that inherits from `prototype`. */
async function total(prototype, measure) {
  const objectGroup = 'probe';
  globalThis.probed = prototype;
  const { result } = await inspector.post('Runtime.evaluate', { expression: 'probed', objectGroup });
  const { objects } = await inspector.post('Runtime.queryObjects', { prototypeObjectId: result.objectId, objectGroup });
  const sum = await inspector.post('Runtime.callFunctionOn', {
    objectId: objects.objectId,
    functionDeclaration: `function () { return this.map(${measure}).reduce((a, b) => a + b, 0) }`,
  });
  await inspector.post('Runtime.releaseObjectGroup', { objectGroup });
  return sum.result.value;
}

async function countLive() {
  // Playwright keeps a tab's past frames, each with its own listeners, so those are counted apart as frames.
  const entries = '({ _events }) => new Map(_events instanceof Map ? _events : Object.entries(_events ?? {}))';
  const over = async (measure) => {
    const each = `(emitter) => (${measure})((${entries})(emitter))`;
    // Playwright has an emitter class of its own.
    return (await total(EventEmitter.prototype, each)) + (await total(baseClassOf(chromium), each));
  };
  const timer = setTimeout(() => {});
  clearTimeout(timer);
  return {
    listeners: await over((events) =>
      events.has('internalnavigation') || events.has('loadstate') ? 0 : [...events.values()].flat().length,
    ),
    frames: await over((events) => Number(events.has('internalnavigation'))),
    // Node lists only the timers that keep the process alive, and most of the daemon's do not.
    timers: await total(Object.getPrototypeOf(timer), ({ _destroyed }) => Number(!_destroyed)),
    handles: process.getActiveResourcesInfo().length,
  };
}

process.on('SIGUSR2', async () => {
  // Buffers are freed a turn after the collection that finds them.
  for (let pass = 0; pass < 2; pass++) await nextTurn(globalThis.gc());
  const { heapUsed, external, rss } = process.memoryUsage();
  const live = process.env.PROBE_OBJECTS ? await countLive() : {};
  console.log(JSON.stringify({ heldMb: (heapUsed + external) / MB, residentMb: rss / MB, ...live }));
});
