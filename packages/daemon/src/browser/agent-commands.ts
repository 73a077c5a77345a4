// What an agent's CDP commands mean for a person who holds control. It includes what we know of Playwright and Puppeteer.

export interface AgentCommand {
  id: number;
  method: string;
  sessionId?: string;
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
const RUNS_SCRIPT = /^Runtime\.(evaluate|callFunctionOn|awaitPromise|runScript)$/;

// Playwright and Puppeteer install their helpers in each document once, and never try again if that fails.
const INSTALLS_HELPERS = 'const module = {};';
// Between these two calls Playwright blocks every click on the page but its own.
const STARTS_CLICK = 'setupHitTargetInterceptor(node';
const ENDS_CLICK = 'h.stop()';
// How each try of a Playwright locator begins.
const STARTS_TRY = /injected\w*\.(querySelector|checkElementStates)/;

export function parseCommand(text: string): AgentCommand | undefined {
  try {
    const { id, method, sessionId } = JSON.parse(text) as AgentCommand;
    return Number.isInteger(id) && typeof method === 'string' ? { id, method, sessionId } : undefined;
  } catch {
    return undefined;
  }
}

export function kindOf({ method }: AgentCommand, text: string): CommandKind {
  if (method === 'Page.handleJavaScriptDialog') return 'answer';
  if (WAITS.test(method)) return 'wait';
  if (PASSES.test(method) && !ACTING_SETTERS.test(method)) return 'pass';
  if (method === 'Runtime.evaluate' && text.includes(INSTALLS_HELPERS)) return 'pass';
  return method === 'Runtime.callFunctionOn' && text.includes(ENDS_CLICK) ? 'pass' : 'act';
}

/** Whether Playwright is in the middle of a click after this command, given whether it was before. */
export function isClickUnderWay(text: string, before: boolean): boolean {
  return text.includes('Runtime.callFunctionOn') ? text.includes(STARTS_CLICK) : before;
}

/** Whether Playwright may swallow this command's failure and try its action again. */
export function isRetriedOnFailure({ method }: AgentCommand): boolean {
  return /^(DOM|Input)\./.test(method);
}

export function isRetry({ method }: AgentCommand, text: string): boolean {
  return method === 'Runtime.callFunctionOn' && STARTS_TRY.test(text);
}

/** The session whose dialog has closed, if this message from the browser says so. */
export function sessionOfClosedDialog(text: string): { sessionId?: string } | undefined {
  return text.startsWith('{"method":"Page.javascriptDialogClosed"') ? JSON.parse(text) : undefined;
}

export function successOf({ id, sessionId }: AgentCommand): string {
  return JSON.stringify({ id, sessionId, result: {} });
}

/** A script fails as if it had thrown, since Playwright takes a protocol error for a navigation and tries again. */
export function failureOf({ id, method, sessionId }: AgentCommand, reason: string): string {
  if (!RUNS_SCRIPT.test(method)) return JSON.stringify({ id, sessionId, error: { code: -32000, message: reason } });
  const exception = { type: 'object', subtype: 'error', className: 'Error', description: `Error: ${reason}` };
  const exceptionDetails = { exceptionId: 0, text: reason, lineNumber: 0, columnNumber: 0, exception };
  return JSON.stringify({ id, sessionId, result: { result: exception, exceptionDetails } });
}
