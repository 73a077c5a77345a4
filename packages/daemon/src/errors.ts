/** The first line of whatever was thrown, without the call name that Playwright puts before it. */
export function describeError(error: unknown): string {
  const text = error instanceof Error ? error.message : String(error);
  return text.split('\n')[0].replace(/^\w+\.\w+: /, '');
}

/** An HTTP status with a reason for a person to read. */
export class Refusal extends Error {
  constructor(
    readonly status: number,
    reason: string,
  ) {
    super(reason);
  }
}

/** A failure that is no fault of ours, such as a mistyped address. Its message is for the person who asked. */
export class Problem extends Error {
  /** The part of the message that varies, for a viewer that words it in another language. */
  readonly detail?: string;

  constructor(message: string, options?: ErrorOptions & { detail?: string }) {
    super(message, options);
    this.detail = options?.detail;
  }
}

/** For `catch`: gives undefined for a file that does not exist, and throws any other error on. */
export function unlessMissing(error: NodeJS.ErrnoException): undefined {
  if (error.code !== 'ENOENT') throw error;
}
