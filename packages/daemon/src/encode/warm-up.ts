import sharp from 'sharp';
import { budgetFor } from './budget.js';
import { Picture } from './picture.js';
import { stepTo, type Held } from './tiles.js';

const SIZE = { width: 650, height: 242 };
const STEPS = 6;
const SCROLL = 10;

let warmed: Promise<void> | undefined;

async function scrollMadeUpText(): Promise<void> {
  const { width, height } = SIZE;
  const page = Buffer.alloc(width * (height + STEPS * SCROLL), 255);
  for (let at = 0; at < page.length; at += 1 + (Math.imul(at, 0x9e3779b1) >>> 27)) page[at] = 0;
  let held: Held | undefined;
  for (let step = 0; step < STEPS; step++) {
    const view = page.subarray(step * SCROLL * width).subarray(0, width * height);
    const bytes = await sharp(view, { raw: { ...SIZE, channels: 1 } })
      .png({ compressionLevel: 0 })
      .toBuffer();
    const metadata = {
      deviceWidth: width,
      deviceHeight: height,
      pageScaleFactor: 1,
      offsetTop: 0,
      scrollOffsetX: 0,
      scrollOffsetY: 0,
      timestamp: 0,
    };
    ({ held } = await stepTo(
      new Picture(step, { ...SIZE, format: 'png', bytes, base64: '', metadata }),
      SIZE,
      held,
      budgetFor(0),
      1,
    ));
  }
}

/** Runs the encoder once while the browser starts. Cold, it delays the first picture and drops frames of the first scroll. */
export function warmUp(): Promise<void> {
  return (warmed ??= scrollMadeUpText());
}
