import { Emitter } from '../../emitter.js';
import { describeError } from '../../errors.js';
import { LIMITS } from '../../limits.js';
import type { Supervisor } from '../connection/supervisor.js';
import { VIDEO_SCRIPT } from '../page-script/bundles.js';
import type { VideoSettings } from '../page-script/video-encoder.js';
import { HiddenPage } from './hidden-page.js';

export interface VideoChannel {
  /** The data is empty if the encoder skipped the frame. Undefined if the encoder has failed or gone. */
  encode(jpegBase64: string, settings: VideoSettings): Promise<{ key: boolean; data: Buffer } | undefined>;
  close(): void;
}

const RETRY_MS = 30_000;
const UNUSED_MS = 60_000;

/** The video encoders of the streamed browser itself, in a hidden page that exists only while it is of use. */
export class VideoEncoders extends Emitter<{ change: [] }> {
  /** Why there is no video for now. */
  problem?: string;
  #page?: HiddenPage;
  #opening = false;
  #timer?: NodeJS.Timeout;
  readonly #channels = new Set<number>();
  #opened = 0;

  constructor(private readonly supervisor: Supervisor) {
    super(supervisor.log);
    supervisor.on('lost', () => this.#shut());
  }

  get full(): boolean {
    return this.#channels.size >= LIMITS.videoEncoders;
  }

  /** Starts the page, which takes a moment, so that it is there when it is needed. */
  warm(): void {
    if (this.#page || this.#opening || this.problem) return;
    this.#opening = true;
    this.#start()
      .finally(() => (this.#opening = false))
      .catch((error: unknown) => this.#fail(error));
  }

  /** Undefined while the page is starting, has failed, or has all the encoders that it may. */
  open(): VideoChannel | undefined {
    this.warm();
    const page = this.#opening ? undefined : this.#page;
    if (!page || this.full) return undefined;
    const id = ++this.#opened;
    this.#channels.add(id);
    return {
      encode: async (jpeg, settings) => {
        try {
          if (page === this.#page) this.#timer?.refresh();
          const { key, data } = (await page.evaluate(
            `video.encode(${id}, "${jpeg}", ${JSON.stringify(settings)})`,
          )) as { key: boolean; data: string };
          return { key, data: Buffer.from(data, 'base64') };
        } catch (error) {
          if (page === this.#page && this.#channels.has(id)) this.#fail(error);
          return undefined;
        }
      },
      close: () => {
        if (this.#channels.delete(id))
          page.evaluate(`video.close(${id})`).catch((error: unknown) => page === this.#page && this.#fail(error));
      },
    };
  }

  async #start(): Promise<void> {
    const page = (this.#page = await HiddenPage.open(this.supervisor.require().cdp));
    await page.evaluate(VIDEO_SCRIPT);
    this.#timer = setTimeout(() => this.#shut(), UNUSED_MS).unref();
  }

  #fail(error: unknown): void {
    this.log.warn('The video encoder failed', { reason: describeError(error) });
    this.#shut(`The video encoder failed: ${describeError(error)}`);
    this.#timer = setTimeout(() => this.#shut(), RETRY_MS).unref();
  }

  #shut(problem?: string): void {
    clearTimeout(this.#timer);
    this.#page?.close();
    this.#page = undefined;
    this.#channels.clear();
    this.problem = problem;
    this.emit('change');
  }
}
