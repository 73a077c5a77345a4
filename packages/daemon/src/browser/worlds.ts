import { randomUUID } from 'node:crypto';
import { EventEmitter } from 'node:events';
import type { Rect } from '@browser-stream/protocol';
import { ignore } from '../errors.js';
import type { FrameSession, FrameSessions } from './frame-sessions.js';
import { pageScript } from './page-script/source.js';
import type { Tab } from './tab.js';

const BINDING = 'reportToDaemon';

/** Our script in one document, in an isolated world that the page cannot reach. */
export class World {
  constructor(
    readonly session: FrameSession,
    readonly frameId: string,
    readonly contextId: number,
    private readonly sessions: FrameSessions,
  ) {}

  get tab(): Tab {
    return this.session.tab;
  }

  /** Calls one of the page script's `calls`. */
  async call(name: string, ...args: unknown[]): Promise<unknown> {
    const { result } = await this.session.cdp.send('Runtime.callFunctionOn', {
      executionContextId: this.contextId,
      functionDeclaration: `(...args) => core.calls.${name}(...args)`,
      arguments: args.map((value) => ({ value })),
      returnByValue: true,
    });
    return result.value;
  }

  /** A handle on a node, in this world. */
  async hold(backendNodeId: number): Promise<string | undefined> {
    return (await this.session.cdp.send('DOM.resolveNode', { backendNodeId, executionContextId: this.contextId }))
      .object.objectId;
  }

  toTab(box: Rect): Promise<Rect> {
    return this.sessions.toTab(this.session, this.frameId, box).catch(() => box);
  }
}

/** What the page script says. It comes from the page's process, so each listener checks the fields that it uses. */
export type Report = Record<string, unknown>;

/** Runs the page script in every frame of every tab. */
export class Worlds extends EventEmitter<{ report: [World, Report]; gone: [World] }> {
  // A world is shared by name, and another daemon may be, or have been, on the same browser.
  readonly #name = `browser-stream-${randomUUID()}`;
  readonly #all = new Set<World>();

  constructor(sessions: FrameSessions) {
    super();
    const forget = (matches: (world: World) => boolean): void => {
      for (const world of [...this.#all].filter(matches)) if (this.#all.delete(world)) this.emit('gone', world);
    };
    sessions.on('closed', (session) => forget((world) => world.session === session));
    sessions.on('opened', (session) => {
      const { cdp } = session;
      cdp.on('Runtime.executionContextCreated', ({ context: { id, name, auxData } }) => {
        if (name === this.#name) this.#all.add(new World(session, auxData?.frameId ?? '', id, sessions));
      });
      cdp.on('Runtime.executionContextDestroyed', ({ executionContextId }) =>
        forget((world) => world.session === session && world.contextId === executionContextId),
      );
      cdp.on('Runtime.executionContextsCleared', () => forget((world) => world.session === session));
      cdp.on('Runtime.bindingCalled', ({ name, executionContextId, payload }) => {
        const world = [...this.#all].find(
          (candidate) => candidate.session === session && candidate.contextId === executionContextId,
        );
        if (world && name === BINDING) this.#receive(world, payload).catch(ignore);
      });
      cdp.send('Runtime.addBinding', { name: BINDING, executionContextName: this.#name }).catch(ignore);
      cdp
        .send('Page.addScriptToEvaluateOnNewDocument', {
          source: pageScript(BINDING),
          worldName: this.#name,
          runImmediately: true,
        })
        .catch(ignore);
    });
  }

  of(tab: Tab | undefined): World[] {
    return [...this.#all].filter((world) => world.tab === tab);
  }

  /** Listens for one type of report. */
  onReport(type: string, listener: (world: World, report: Report) => unknown): void {
    this.on('report', (world, report) => report.type === type && (async () => listener(world, report))().catch(ignore));
  }

  async #receive(world: World, payload: string): Promise<void> {
    const report = JSON.parse(payload) as Report;
    if (report.type === 'opaque') await this.#revealClosedRoot(world);
    else this.emit('report', world, report);
  }

  async #revealClosedRoot(world: World): Promise<void> {
    const { cdp } = world.session;
    const { result } = await cdp.send('Runtime.evaluate', {
      contextId: world.contextId,
      expression: 'core.calls.suspect()',
    });
    const { node } = await cdp.send('DOM.describeNode', { objectId: result.objectId, depth: 0, pierce: true });
    const root = node.shadowRoots?.find(({ shadowRootType }) => shadowRootType === 'closed');
    const objectId = root && (await world.hold(root.backendNodeId));
    if (objectId)
      await cdp.send('Runtime.callFunctionOn', {
        objectId,
        functionDeclaration: 'function () { core.calls.reveal(this) }',
      });
    for (const held of [result.objectId, objectId])
      if (held) await cdp.send('Runtime.releaseObject', { objectId: held });
  }
}
