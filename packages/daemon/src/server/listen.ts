import { describeError } from '../errors.js';

export function explainListenFailure(error: unknown, host: string, port: number): Error {
  const problem =
    (error as NodeJS.ErrnoException).code === 'EADDRINUSE'
      ? `Port ${port} is already in use. Pick another with --port.`
      : `Could not listen on ${host}:${port} (${describeError(error)}). Check --host and --port.`;
  return new Error(problem, { cause: error });
}
