import * as v from 'valibot';
import {
  boolean,
  count,
  number,
  optionalBoolean,
  optionalCount,
  optionalNumber,
  optionalString,
  rect,
  string,
} from './fields.js';
import { WATCH_MODES } from './settings.js';

const role = v.picklist(['view', 'control']);
/** What a viewer may do: only watch, or also drive the browser. */
export type Role = v.InferOutput<typeof role>;

const selectOption = v.object({ label: string, group: optionalString, disabled: boolean, index: count });

/** What a page can ask of a person, by `kind`. Every string in it is the page's own and is untrusted. */
export const promptSchema = v.variant('kind', [
  v.object({
    kind: v.literal('select'),
    id: count,
    rect,
    label: string,
    options: v.array(selectOption),
    selectedIndex: number,
  }),
  v.object({
    kind: v.literal('picker'),
    id: count,
    rect,
    label: string,
    inputType: v.picklist(['date', 'time', 'datetime-local', 'month', 'week', 'color']),
    value: string,
    min: string,
    max: string,
    step: string,
  }),
  v.object({
    kind: v.literal('dialog'),
    id: count,
    dialogType: v.picklist(['alert', 'confirm', 'prompt', 'beforeunload']),
    origin: string,
    message: string,
    value: string,
    repeated: optionalBoolean,
  }),
  v.object({ kind: v.literal('auth'), id: count, origin: string }),
  v.object({
    kind: v.literal('file'),
    id: count,
    origin: string,
    multiple: boolean,
    accept: string,
    directory: optionalBoolean,
  }),
  // A question of the browser's own. Only a viewer with `prompts.2` gets it.
  v.object({
    kind: v.literal('question'),
    id: count,
    origin: string,
    topic: string,
    message: string,
    choices: v.optional(v.array(string)),
  }),
]);
/** Browser UI that is missing from the picture, for the viewer to draw. */
export type Prompt = v.InferOutput<typeof promptSchema>;

const focusedField = v.object({
  inputMode: string,
  secret: boolean,
  caret: rect,
  origin: optionalString,
  autocomplete: optionalString,
});
/** The text field that has the remote focus. */
export type FocusedField = v.InferOutput<typeof focusedField>;

const handoffRequest = v.object({
  id: count,
  instructions: string,
  holder: v.nullable(count),
  expiresAt: optionalNumber,
});
/** A request for a person's help. `holder` is the id of the viewer that has control. */
export type HandoffRequest = v.InferOutput<typeof handoffRequest>;

const controlRule = v.picklist(['shared', 'turns', 'handoff']);
/** Who may act: anyone, only whoever took over, or only whoever took over during a hand-off. */
export type ControlRule = v.InferOutput<typeof controlRule>;

export const extensionServerFields = {
  hello: {
    ext: v.array(string),
    role,
    viewerId: count,
    mac: boolean,
    limits: v.object({ messageBytes: count, fileBytes: count }),
    timestamp: number,
  },
  pong: { sentAt: number, timestamp: number },
  notice: { code: string, message: string, detail: optionalString, count: optionalCount, popupId: optionalCount },
  video_status: { available: boolean, reason: optionalString },
  cursor: { cursor: string },
  focus: { field: v.nullable(focusedField) },
  clipboard: { text: string, html: optionalString },
  prompt: { prompt: v.nullable(promptSchema) },
  upload_urls: { id: count, urls: v.array(string) },
  download: {
    id: count,
    name: string,
    state: v.picklist(['receiving', 'ready', 'failed', 'gone']),
    bytes: count,
    totalBytes: count,
    url: optionalString,
    reason: optionalString,
  },
  navigation: { canGoBack: boolean, canGoForward: boolean, loading: boolean, zoom: optionalNumber },
  tooltip: { text: string },
  suggestions: {
    list: v.nullable(v.object({ rect, options: v.array(v.object({ value: string, label: string })), active: number })),
  },
  touch_use: { fingers: count, drags: boolean, pinches: boolean, taps: boolean },
  audible: { audible: boolean },
  sound_url: { url: string },
  timeline: { since: number, keptMs: number, marks: v.array(number), at: optionalNumber, isGap: optionalBoolean },
  renewed: { ok: boolean },
  found: { text: string, count, index: count },
  menu: { x: number, y: number, selection: string, editable: boolean, image: boolean, link: optionalString },
  watching: {
    mode: v.picklist(WATCH_MODES),
    tabId: v.nullable(string),
    agentTabId: v.nullable(string),
    asking: v.array(string),
  },
  control: {
    rule: controlRule,
    holder: v.nullable(count),
    people: v.array(v.object({ id: count, role, user: optionalString, away: optionalBoolean })),
    mayAct: boolean,
    mayTake: boolean,
    agent: v.picklist(['paused', 'working', 'unknown']),
    returnsAt: optionalNumber,
    seat: optionalString,
  },
  finished: { reason: string },
  agent: {
    action: v.picklist(['move', 'click', 'type', 'scroll', 'navigate', 'say']),
    x: optionalNumber,
    y: optionalNumber,
    text: optionalString,
  },
  handoff: { request: v.nullable(handoffRequest) },
};
