// What an agent's CDP commands mean for a person who holds control. It includes what we know of Playwright and Puppeteer.

export interface AgentCommand {
  id: number;
  method: string;
  sessionId?: string;
  isPlaywrightScript: boolean;
}

/**
 * - `pass`: it keeps pages running, or sets a session up. Holding it would stall the person's own page or popup.
 * - `wait`: it would disturb the person, but is as good afterwards whatever they did.
 * - `answer`: it answers a dialog, which the person may answer first.
 * - `act`: it acts on the page or reads it, and was meant for the page as it was.
 */
export type CommandKind = 'pass' | 'wait' | 'answer' | 'act';

const oneOf = (...patterns: string[]): RegExp => new RegExp(`^(${patterns.join('|')})$`);

const WAITS = oneOf(
  'Emulation\\.((set|clear)DeviceMetricsOverride|setPageScaleFactor|setVisibleSize|setScriptExecutionDisabled)',
  'Browser\\.(setWindowBounds|setContentsSize|close)',
  'Page\\.(start|stop)Screencast',
);
const ACTING_SETTERS = oneOf(
  '(DOM|DOMStorage|CSS|Input|Storage|Debugger)\\.set\\w+',
  'Page\\.setDocumentContent',
  'Network\\.setCookies?',
);
const PASSES = oneOf(
  '\\w+\\.(enable|disable|set\\w+)',
  '(Fetch|IO|WebAuthn)\\.\\w+',
  'Target\\.(attach\\w+|detachFromTarget|autoAttachRelated|get\\w+)',
  'Runtime\\.(runIfWaitingForDebugger|(add|remove)Binding|releaseObject(Group)?|getIsolateId)',
  'Page\\.(getFrameTree|getResourceTree|createIsolatedWorld|\\w+ScriptToEvaluateOnNewDocument|screencastFrameAck)',
  'Network\\.(continueInterceptedRequest|getResponseBody|getRequestPostData|emulateNetworkConditions)',
  'Browser\\.get\\w+',
  'DOM\\.getFrameOwner',
  'Debugger\\.resume',
);

// Playwright and Puppeteer install their helpers in each document once, and never try again if that fails.
const INSTALLS_HELPERS = /const module = \{\};|function addPageBinding\(/;
// Playwright runs every script through one of them.
const PLAYWRIGHT_SCRIPT = 'utilityScript.evaluate(';
// Between these two calls Playwright blocks every click on the page but its own.
const STARTS_CLICK = 'setupHitTargetInterceptor(node';
const ENDS_CLICK = 'h.stop()';
// A Playwright locator begins each try by finding its element, or by checking the one that it has.
const FINDS_ELEMENT = /injected\w*\.querySelector/;
const CHECKS_ELEMENT = /injected\w*\.checkElementStates/;
// It sends this beside a question about the element's box, and gives up if this throws.
const MEASURES_VIEWPORT = '({ width: innerWidth, height: innerHeight })';
const RELEASES = /"type":\s*"(keyUp|mouseReleased|touchEnd)"/;

export function parseCommand(text: string): AgentCommand | undefined {
  try {
    const { id, method, sessionId } = JSON.parse(text) as AgentCommand;
    if (!Number.isInteger(id) || typeof method !== 'string') return undefined;
    return { id, method, sessionId, isPlaywrightScript: text.includes(PLAYWRIGHT_SCRIPT) };
  } catch {
    return undefined;
  }
}

export function kindOf({ method }: AgentCommand, text: string): CommandKind {
  if (method === 'Page.handleJavaScriptDialog') return 'answer';
  if (WAITS.test(method)) return 'wait';
  if (PASSES.test(method) && !ACTING_SETTERS.test(method)) return 'pass';
  if (/^Runtime\.(evaluate|callFunctionOn)$/.test(method) && INSTALLS_HELPERS.test(text)) return 'pass';
  return method === 'Runtime.callFunctionOn' && text.includes(ENDS_CLICK) ? 'pass' : 'act';
}

/** Whether Playwright is in the middle of a click after this command, given whether it was before. */
export function isClickUnderWay(text: string, before: boolean): boolean {
  return text.includes('Runtime.callFunctionOn') ? text.includes(STARTS_CLICK) : before;
}

/** Whether Playwright may try its action again after this command fails, given whether it would have before. */
export function isRetriedAfter({ method }: AgentCommand, text: string, before: boolean): boolean {
  return /^(DOM|Input)\./.test(method) || (before && !text.includes(MEASURES_VIEWPORT));
}

/** The step of a Playwright locator that this command is, if it is one that tells a retry from a new action. */
export function locatorStepOf({ method }: AgentCommand, text: string): 'find' | 'check' | 'drop' | undefined {
  if (method === 'Runtime.releaseObject') return 'drop';
  if (method !== 'Runtime.callFunctionOn') return undefined;
  if (FINDS_ELEMENT.test(text)) return 'find';
  return CHECKS_ELEMENT.test(text) ? 'check' : undefined;
}

/** Whether it lets go of a key, a button or a touch. */
export function isRelease({ method }: AgentCommand, text: string): boolean {
  return method.startsWith('Input.') && RELEASES.test(text);
}

/** The session whose dialog has closed, if this message from the browser says so. */
export function sessionOfClosedDialog(text: string): { sessionId?: string } | undefined {
  return text.startsWith('{"method":"Page.javascriptDialogClosed"') ? JSON.parse(text) : undefined;
}

export function successOf({ id, sessionId }: AgentCommand): string {
  return JSON.stringify({ id, sessionId, result: {} });
}

/**
 * Playwright's script fails as if it had thrown, since it takes a protocol error for a navigation and tries again.
 * Others get a protocol error, since agent-browser takes a throw for a missing element.
 */
export function failureOf({ id, sessionId, isPlaywrightScript }: AgentCommand, reason: string): string {
  if (!isPlaywrightScript) return JSON.stringify({ id, sessionId, error: { code: -32000, message: reason } });
  const exception = { type: 'object', subtype: 'error', className: 'Error', description: `Error: ${reason}` };
  const exceptionDetails = { exceptionId: 0, text: reason, lineNumber: 0, columnNumber: 0, exception };
  return JSON.stringify({ id, sessionId, result: { result: exception, exceptionDetails } });
}
