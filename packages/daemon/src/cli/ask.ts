import { NoSuchSession, proxySocketName, sendCommand } from './control-socket.js';
import type { Handlers } from './handlers.js';

/** Runs one of a session's handlers, and resolves with its answer. */
export type Ask = <Name extends keyof Handlers>(
  name: Name,
  argument?: Parameters<Handlers[Name]>[0],
) => Promise<Awaited<ReturnType<Handlers[Name]>>>;

/** `session` is a function because commands are set up before the flags are read. */
export function askDaemon(session: () => string): Ask {
  return (name, argument) => sendCommand(session(), { name, argument }) as never;
}

/** For the commands that a proxy takes too. A daemon of that name comes first. */
export function askDaemonOrProxy(session: () => string): Ask {
  const [daemon, proxy] = [askDaemon(session), askDaemon(() => proxySocketName(session()))];
  return (name, argument) =>
    daemon(name, argument).catch((error: unknown) => {
      if (!(error instanceof NoSuchSession)) throw error;
      return proxy(name, argument).catch((second: unknown) => {
        throw second instanceof NoSuchSession ? error : second;
      });
    });
}
