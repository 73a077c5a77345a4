import { expect, it } from 'vitest';
import { Picture } from './picture.js';
import { VideoLanes } from './video-lanes.js';
import { ViewerVideo } from './viewer-video.js';

const SIZE = { width: 1280, height: 720 };
const PICTURE = new Picture(1, { ...SIZE, format: 'jpeg', metadata: {} });

/** Each frame's data is the number of its encoder, and its own number there. */
function start() {
  const open = new Set();
  let [opened, seq, now] = [0, 1, 0];
  const codec = {
    open() {
      const id = ++opened;
      let frames = 0;
      open.add(id);
      return {
        captures: true,
        encode: async (_, { key }) => ({ key, data: [id, ++frames] }),
        close: () => open.delete(id),
      };
    },
  };
  const lanes = new VideoLanes(codec, () => ++seq);
  const join = (rate) => {
    const video = new ViewerVideo(true, () => {});
    const got = [];
    const take = async () => {
      const packet = await video.next(lanes, PICTURE, SIZE, rate, (now += 16));
      if (packet) got.push(packet);
    };
    return { video, got, take };
  };
  return { open, join };
}

const isDecodable = (got) =>
  got.length > 0 &&
  got.every(
    ({ key, data: [id, number] }, at) => key || (got[at - 1]?.data[0] === id && got[at - 1].data[1] === number - 1),
  );

it('shares an encoder between similar links only, and closes it with its last viewer', async () => {
  const { open, join } = start();
  const viewers = [join(400), join(500), join(60)];
  for (let round = 0; round < 40; round++) for (const { take } of viewers) await take();
  expect(viewers.map(({ got }) => got.at(-1).data[0])).toEqual([1, 1, 2]);
  expect(viewers.map(({ got }) => isDecodable(got))).toEqual([true, true, true]);
  viewers[0].video.stop();
  viewers[2].video.stop();
  expect([...open]).toEqual([1]);
});

it('moves a viewer that falls behind to an encoder of its own, without slowing the other', async () => {
  const { join } = start();
  const [quick, slow] = [join(400), join(400)];
  for (let round = 0; round < 120; round++) {
    await quick.take();
    if (round % 4 === 0) await slow.take();
  }
  expect([quick.got.length, quick.got.at(-1).data[0], slow.got.at(-1).data[0]]).toEqual([120, 1, 2]);
  expect([isDecodable(quick.got), isDecodable(slow.got)]).toEqual([true, true]);
});
