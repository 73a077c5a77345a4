/** The first line of whatever was thrown, without the call name that Playwright puts before it. */
export function describeError(error: unknown): string {
  const text = error instanceof Error ? error.message : String(error);
  return text.split('\n')[0].replace(/^\w+\.\w+: /, '');
}

/** For a promise that fails only when its tab, browser or socket went away, which is handled where that is noticed. */
export function ignore(): undefined {
  return undefined;
}

/** Settles as `promise` does, or with `undefined` once `ms` have passed. */
export async function within<T>(ms: number, promise: Promise<T>): Promise<T | undefined> {
  let timer: NodeJS.Timeout | undefined;
  try {
    return await Promise.race([
      promise,
      new Promise<undefined>((resolve) => (timer = setTimeout(() => resolve(undefined), ms))),
    ]);
  } finally {
    clearTimeout(timer);
  }
}
