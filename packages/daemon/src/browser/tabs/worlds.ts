import { randomUUID } from 'node:crypto';
import type { Rect } from '@browser-stream/protocol';
import { Emitter } from '../../emitter.js';
import { FRAME_SCRIPT } from '../page-script/bundles.js';
import { REPORT_BINDING } from '../page-script/names.js';
import type { FrameSession, FrameSessions } from './frame-sessions.js';

/** Our script in one document, in an isolated world that the page cannot reach. */
export class World {
  constructor(
    readonly session: FrameSession,
    readonly frameId: string,
    readonly contextId: number,
    private readonly frames: FrameSessions,
  ) {}

  /** Calls one of the page script's `calls`. */
  async call(name: string, ...args: unknown[]): Promise<unknown> {
    const { result } = await this.session.cdp.send('Runtime.callFunctionOn', {
      executionContextId: this.contextId,
      functionDeclaration: `(...args) => core.calls.${name}(...args)`,
      arguments: args.map((value) => ({ value })),
      awaitPromise: true,
      returnByValue: true,
    });
    return result.value;
  }

  /** The id of a handle on a node, in this world. */
  async handleOf(backendNodeId: number): Promise<string | undefined> {
    return (await this.session.cdp.send('DOM.resolveNode', { backendNodeId, executionContextId: this.contextId }))
      .object.objectId;
  }

  /** A box in this document, moved into the tab's coordinates. It stays as it is if the frame has gone. */
  async toTab(box: Rect): Promise<Rect> {
    const { frames, session, frameId } = this;
    return (await frames.toTab(session, frameId, box).catch(frames.log.unlessGone('locating a frame'))) ?? box;
  }
}

/** What the page script says. It comes from the page's process, so each listener checks the fields that it uses. */
export type Report = Record<string, unknown>;

/** Runs the page script in every frame of a tab. */
export class Worlds extends Emitter<{ report: [World, Report]; added: [World]; gone: [World] }> {
  all: World[] = [];
  // Worlds of the same name are one world, and another daemon may be, or have been, on the same browser.
  readonly name = `browser-stream-${randomUUID()}`;

  constructor(private readonly frames: FrameSessions) {
    super(frames.log);
    frames.on('opened', (session) => this.#install(session));
    frames.on('closed', (session) => this.#forget((world) => world.session === session));
    this.onReport('closed-shadow-root', (world) => this.#revealClosedRoot(world));
  }

  /** The one in the tab's main frame. */
  get top(): World | undefined {
    return this.all.find(({ frameId }) => frameId === this.frames.all[0].rootFrameId);
  }

  /** Listens for one type of report. */
  onReport(type: string, listener: (world: World, report: Report) => unknown): () => void {
    return this.on('report', (world, report) => report.type === type && listener(world, report));
  }

  #install(session: FrameSession): void {
    const { cdp } = session;
    const withId = (contextId: number) => (world: World) => world.session === session && world.contextId === contextId;
    cdp.on('Runtime.executionContextCreated', ({ context: { id, name, auxData } }) => {
      if (name !== this.name) return;
      const world = new World(session, auxData?.frameId ?? '', id, this.frames);
      this.all.push(world);
      this.emit('added', world);
    });
    cdp.on('Runtime.executionContextDestroyed', ({ executionContextId }) => this.#forget(withId(executionContextId)));
    cdp.on('Runtime.executionContextsCleared', () => this.#forget((world) => world.session === session));
    cdp.on('Runtime.bindingCalled', ({ name, executionContextId, payload }) => {
      const world = name === REPORT_BINDING && this.all.find(withId(executionContextId));
      if (world) this.emit('report', world, JSON.parse(payload) as Report);
    });
    cdp.post('Runtime.addBinding', { name: REPORT_BINDING, executionContextName: this.name });
    cdp.post('Page.addScriptToEvaluateOnNewDocument', {
      source: FRAME_SCRIPT,
      worldName: this.name,
      runImmediately: true,
    });
  }

  #forget(matches: (world: World) => boolean): void {
    const gone = this.all.filter(matches);
    this.all = this.all.filter((world) => !gone.includes(world));
    for (const world of gone) this.emit('gone', world);
  }

  /** A script cannot see into a closed shadow root, but CDP can, and hands the root to the script. */
  async #revealClosedRoot(world: World): Promise<void> {
    const { cdp } = world.session;
    const { result } = await cdp.send('Runtime.evaluate', {
      contextId: world.contextId,
      expression: 'core.calls.possibleHost()',
    });
    const { node } = await cdp.send('DOM.describeNode', { objectId: result.objectId, depth: 0, pierce: true });
    const root = node.shadowRoots?.find(({ shadowRootType }) => shadowRootType === 'closed');
    const objectId = root && (await world.handleOf(root.backendNodeId));
    if (objectId)
      await cdp.send('Runtime.callFunctionOn', {
        objectId,
        functionDeclaration: 'function () { core.calls.reveal(this) }',
      });
    for (const handle of [result.objectId, objectId])
      if (handle) cdp.post('Runtime.releaseObject', { objectId: handle });
  }
}
