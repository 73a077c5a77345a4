/** Time, as the state machines see it, so that tests can drive it. */
export interface Clock {
  now(): number;
  /** Returns a function that cancels the call. */
  after(ms: number, call: () => void): () => void;
}

/** Real time. What a timer's call throws goes to `onError`, since it would otherwise end the process. */
export function systemClock(onError: (error: unknown) => void): Clock {
  return {
    now: () => performance.now(),
    after(ms, call) {
      const timer = setTimeout(() => {
        try {
          call();
        } catch (error) {
          onError(error);
        }
      }, ms);
      return () => clearTimeout(timer);
    },
  };
}
