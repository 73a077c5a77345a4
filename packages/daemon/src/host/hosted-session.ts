import { join } from 'node:path';
import type { Logger } from '../log/events.js';
import type { RunningStream } from '../running-stream.js';
import type { TokenOptions } from '../server/tokens.js';
import type { SessionInfo } from './options.js';
import type { Webhook } from './webhook.js';

/** A logger that names the session in each line. */
export function loggerFor(session: string, logger: Logger | undefined): Logger | undefined {
  const at = (level: keyof Logger) => (fields: object, message: string) =>
    logger![level]({ session, ...fields }, message);
  return logger && { debug: at('debug'), info: at('info'), warn: at('warn'), error: at('error') };
}

/** One of a host's sessions: a whole stream, with a lifetime. */
export class HostedSession {
  readonly createdAt = Date.now();
  #recording?: string;

  constructor(
    readonly id: string,
    readonly stream: RunningStream,
    private readonly label: string | undefined,
    private readonly lifetimeMs: number,
    webhook: Webhook | undefined,
  ) {
    const { log, session } = stream;
    const about = { session: id, label };
    const expire = log.guard('ending a session', () => stream.finish('The session reached its time limit.'));
    const timer = setTimeout(expire, lifetimeMs).unref();
    log.on('handoff-started', () =>
      webhook?.send({ type: 'handoff-started', ...about, instructions: session.handoff.instructions }),
    );
    log.on('handoff-ended', ({ outcome }) => webhook?.send({ type: 'handoff-ended', ...about, outcome }));
    log.on('closed', ({ reason }) => {
      clearTimeout(timer);
      webhook?.send({ type: 'session-ended', ...about, reason, recording: this.#recording });
    });
  }

  async record(folder: string): Promise<void> {
    // Or a job that was forgotten would stay for its whole lifetime.
    this.stream.recordingKeepsAwake = false;
    this.#recording = await this.stream.session.recordings.start(join(folder, `${this.id}.bsr`));
  }

  /** A token, and the addresses that it opens. `root` is the host's own address. */
  async grant(options: TokenOptions, root: string): Promise<{ token: string; url: string; viewerUrl: string }> {
    const token = await this.stream.endpoint.access.createToken(options);
    const viewerUrl = `${root}/s/${this.id}/?token=${token}`;
    const url = viewerUrl.replace(/^http/, 'ws');
    return { token, url: options.role === 'agent' ? url.replace('/?token=', '/cdp?token=') : url, viewerUrl };
  }

  async describe(root: string): Promise<SessionInfo> {
    const { id, label, createdAt } = this;
    const expiresAt = createdAt + this.lifetimeMs;
    const ttlMs = Math.max(1000, expiresAt - Date.now());
    const roles = ['control', 'view', 'agent'] as const;
    const [control, view, agent] = await Promise.all(roles.map((role) => this.grant({ role, ttlMs }, root)));
    const { viewers, handoff } = this.stream.session;
    const addresses = { url: control.url, watchUrl: view.url, viewerUrl: control.viewerUrl, agentUrl: agent.url };
    return {
      id,
      ...addresses,
      label,
      createdAt,
      expiresAt,
      viewers: viewers.size,
      handoff: handoff.instructions ?? null,
    };
  }
}
