import { rename } from 'node:fs/promises';
import { extname, resolve } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { Emitter } from '../emitter.js';
import { createNewFile } from '../new-file.js';
import type { Recording, RecordingOptions } from '../options.js';
import type { Session } from '../session/session.js';
import { Recorder } from './recorder.js';
import { ReplayWriter } from './replay-writer.js';

// A tick says that the recording was still running, so a crash loses little of its length.
const TICK_MS = 1000;
// The last thing that the agent did should be in the file, though it may not have been painted yet.
const LAST_PICTURE = { leastMs: 150, mostMs: 1500 };

/** A session's one recording to a file: a replay, or the browser's own MP4. */
export class Recordings extends Emitter<{ change: [] }> {
  #replay?: { path: string; writer: ReplayWriter; recorder: Recorder; ticker: NodeJS.Timeout };
  #isBusy = false;

  constructor(private readonly session: Session) {
    super(session.log);
    session.context.browser.recorder.on('change', () => this.emit('change'));
  }

  get isRecording(): boolean {
    return this.session.context.browser.recorder.recording || Boolean(this.#replay && !this.#replay.writer.failure);
  }

  /** Resolves with the file's full path. */
  async start(file: string, { overwrite = false, takeovers }: RecordingOptions = {}): Promise<string> {
    const { browser, settings } = this.session.context;
    if (this.isRecording || this.#isBusy) throw new Error('A recording is already running. Stop it first.');
    this.#isBusy = true;
    try {
      await this.#endReplay();
      if (extname(file).toLowerCase() !== '.bsr')
        return await browser.recorder.start(browser.agentTab.current, file, overwrite);
      return await this.#startReplay(resolve(file), overwrite, takeovers ?? settings.recordTakeovers ?? false);
    } finally {
      this.#isBusy = false;
    }
  }

  async stop(): Promise<Recording> {
    const recorder = this.#replay?.recorder;
    const until = performance.now() + LAST_PICTURE.mostMs;
    if (recorder) await sleep(LAST_PICTURE.leastMs);
    while (
      recorder === this.#replay?.recorder &&
      this.isRecording &&
      recorder?.isCurrent === false &&
      performance.now() < until
    )
      await sleep(25);
    return (await this.#endReplay()) ?? this.session.context.browser.recorder.stop();
  }

  async #startReplay(path: string, overwrite: boolean, takeovers: boolean): Promise<string> {
    const draft = overwrite ? `${path}.${process.pid}.part` : path;
    const file = await createNewFile(draft);
    await rename(draft, path).catch((error: unknown) => file.close().then(() => Promise.reject(error)));
    const writer = new ReplayWriter(file, () => {
      this.log.warn('A recording ended early', { reason: writer.failure });
      clearInterval(ticker);
      recorder.stop();
      this.emit('change');
    });
    const recorder = new Recorder(this.session, writer, takeovers);
    const ticker = setInterval(() => writer.write({ at: recorder.now(), type: 'tick' }, false), TICK_MS).unref();
    this.#replay = { path, writer, recorder, ticker };
    this.emit('change');
    return path;
  }

  async #endReplay(): Promise<Recording | undefined> {
    if (!this.#replay) return undefined;
    const { path, writer, recorder, ticker } = this.#replay;
    this.#replay = undefined;
    clearInterval(ticker);
    recorder.stop();
    this.emit('change');
    await writer.close(recorder.now());
    return { path, bytes: writer.bytes, ...(writer.failure && { endedEarly: writer.failure }) };
  }
}
