import { describeError, Problem } from '../errors.js';
import type { Log } from '../log/log.js';
import type { Viewer } from './viewer.js';

/** For `catch`: tells a viewer why its message of this type failed, and logs it. */
export function reportFailure(viewer: Viewer, type: string, log: Log): (error: unknown) => void {
  return (error) => {
    viewer.notify(`${type}-failed`, describeError(error), error instanceof Problem ? { detail: error.detail } : {});
    // A problem's message is left out, since it may quote what the person typed.
    if (error instanceof Problem) log.info("A viewer's action failed", { viewerId: viewer.id, type });
    else log.unlessGone(type)(error);
  };
}
