import type { BinaryUpdate } from '@browser-stream/protocol';
import { Emitter } from '../../emitter.js';
import { describeError } from '../../errors.js';
import type { Supervisor } from '../connection/supervisor.js';
import { MEDIA_SCRIPT } from '../page-script/bundles.js';
import type { MediaReport } from '../page-script/media/main.js';
import { HiddenPage } from './hidden-page.js';

const RETRY_MS = 30_000;
const UNUSED_MS = 60_000;
// An older browser would open a real tab, which the agent and the viewers would see.
const HIDDEN_PAGES_SINCE = 137;

/** The hidden page in which the streamed browser encodes video and sound. It exists only while it is of use. */
export class MediaPage extends Emitter<{ change: []; report: [MediaReport] }> {
  /** Why there is no such page for now. */
  problem?: string;
  /** Present once its script is running. */
  page?: HiddenPage;
  /** Whether the page is the extension's, which can capture tabs. */
  canCapture = false;
  /** Captured frames all claim to be BT.709, but a browser without a GPU fills them as BT.601. */
  matrix: BinaryUpdate['matrix'];
  /** While this says so, the page is kept even if nothing is asked of it. */
  isNeeded = (): boolean => false;
  #opening = false;
  #timer?: NodeJS.Timeout;

  constructor(private readonly supervisor: Supervisor) {
    super(supervisor.log);
    supervisor.on('lost', () => this.#shut());
  }

  /** Starts the page, which takes a moment, so that it is there when it is needed. */
  warm(): void {
    if (this.page) return void this.#timer?.refresh();
    if (this.#opening || this.problem || !this.supervisor.connection) return;
    this.#opening = true;
    this.#start()
      .finally(() => (this.#opening = false))
      .catch((error: unknown) => this.fail(error));
  }

  fail(error: unknown): void {
    this.log.warn('The video encoder failed', { reason: describeError(error) });
    this.#shut(`The video encoder failed: ${describeError(error)}`);
    this.#timer = setTimeout(() => this.#shut(), RETRY_MS).unref();
  }

  async #start(): Promise<void> {
    const connection = this.supervisor.require();
    if (connection.version < HIDDEN_PAGES_SINCE)
      return this.#shut(`Video needs Chromium ${HIDDEN_PAGES_SINCE} or later.`);
    const address = await connection.loadExtension?.().catch((error: unknown) => {
      this.log.warn('Tabs cannot be captured, so there is no sound', { reason: describeError(error) });
      return undefined;
    });
    const report = (text: string): void => this.emit('report', JSON.parse(text));
    const page = await HiddenPage.open(connection.cdp, MEDIA_SCRIPT, report, address);
    const system = address && (await connection.cdp.attempt('SystemInfo.getInfo'));
    this.matrix = system && system.gpu.featureStatus?.gpu_compositing === 'enabled' ? 'bt709' : 'smpte170m';
    if (connection !== this.supervisor.connection) return;
    this.page = page;
    this.canCapture = address !== undefined;
    this.#timer = setTimeout(() => (this.isNeeded() ? this.warm() : this.#shut()), UNUSED_MS).unref();
    this.emit('change');
  }

  #shut(problem?: string): void {
    clearTimeout(this.#timer);
    this.page?.close();
    this.page = undefined;
    this.problem = problem;
    this.emit('change');
  }
}
