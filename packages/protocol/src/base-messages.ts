import * as v from 'valibot';
import { boolean, number, optionalBoolean, optionalCount, optionalNumber, optionalString, string } from './fields.js';

const frameMetadata = v.object({
  deviceWidth: number,
  deviceHeight: number,
  pageScaleFactor: number,
  offsetTop: number,
  scrollOffsetX: number,
  scrollOffsetY: number,
  timestamp: number,
});
/** The page's geometry in CSS pixels when a picture was captured, and that time in epoch milliseconds. */
export type FrameMetadata = v.InferOutput<typeof frameMetadata>;

const tab = v.object({
  tabId: string,
  title: string,
  url: string,
  type: string,
  active: boolean,
  label: v.nullish(string),
  targetId: optionalString,
});
/** One open tab. Its title and URL come from the page and are untrusted. */
export type TabInfo = v.InferOutput<typeof tab>;

const timestamp = optionalNumber;

/** The fields of each message that any stream server may send, by type. */
export const baseServerFields = {
  // agent-browser 0.27 sends no `seq`.
  frame: { seq: optionalCount, data: string, metadata: frameMetadata },
  status: {
    connected: boolean,
    screencasting: boolean,
    viewportWidth: number,
    viewportHeight: number,
    engine: optionalString,
    recording: optionalBoolean,
  },
  tabs: { tabs: v.array(tab), timestamp },
  url: { url: string, timestamp },
  console: { level: string, text: string, timestamp, args: v.optional(v.array(v.unknown())) },
  page_error: { text: string, line: v.nullish(number), column: v.nullish(number), timestamp },
  // Only agent-browser sends these three. `params` and `data` may hold passwords and cookies.
  command: { action: string, id: optionalString, params: v.optional(v.unknown()) },
  result: {
    id: optionalString,
    action: optionalString,
    success: boolean,
    data: v.optional(v.unknown()),
    duration_ms: optionalNumber,
  },
  error: { message: string },
};
