import { afterEach, beforeEach, describe, expect, it, vi } from 'vitest';
import { LIMITS } from '../limits.js';
import { Log } from '../log/log.js';
import { systemClock } from '../timing/clock.js';
import { AgentGate, PAGE_CHANGED, QUEUE_FULL } from './agent-gate.js';
import { AgentTurn } from './agent-turn.js';

beforeEach(() => vi.useFakeTimers());
afterEach(() => vi.useRealTimers());

const script = (source) => ['Runtime.callFunctionOn', { functionDeclaration: `utilityScript.evaluate(${source})` }];
const START_CLICK = script('injected.setupHitTargetInterceptor(node, type)');
const END_CLICK = script('(h) => h.stop()');
const FIND = script('injected.querySelectorAll(parsed, document)');

function startGate() {
  const turn = new AgentTurn(new Log());
  const [passed, answers] = [[], []];
  const gate = new AgentGate(
    turn,
    systemClock(expect.unreachable),
    (text) => passed.push(JSON.parse(text).id),
    (text) => answers.push(JSON.parse(text)),
  );
  let id = 0;
  const send = (method, params = {}, sessionId = 'A') =>
    gate.fromAgent(JSON.stringify({ id: ++id, method, params, sessionId }));
  const failures = () => answers.map(({ id, error, result }) => [id, error?.message ?? result?.exceptionDetails?.text]);
  const handBackChanged = () => (turn.noteChange(), turn.resume());
  return { turn, gate, send, passed, answers, failures, handBackChanged };
}

describe('the gate', () => {
  it('holds commands while a person has control, and then sends them in order', () => {
    const { turn, send, passed, answers } = startGate();
    send('Page.navigate');
    turn.pause();
    for (const method of ['Input.insertText', 'Emulation.setDeviceMetricsOverride', 'Unheard.of']) send(method);
    expect(passed).toEqual([1]);
    turn.resume();
    expect([passed, answers]).toEqual([[1, 2, 3, 4], []]);
  });

  it.each([
    ['Fetch.continueRequest', true],
    ['Runtime.runIfWaitingForDebugger', true],
    ['Target.setAutoAttach', true],
    ['Network.enable', true],
    ['Page.captureScreenshot', false],
    ['Network.setCookie', false],
    ['Network.getCookies', false],
    ['DOM.setFileInputFiles', false],
    ['Target.closeTarget', false],
    ['Target.sendMessageToTarget', false],
    ['Browser.close', false],
  ])('passes %s meanwhile: %s', (method, passes) => {
    const { turn, send, passed } = startGate();
    turn.pause();
    send(method);
    expect(passed).toEqual(passes ? [1] : []);
  });

  it('fails what was meant for a page that the person changed, and sends the rest', () => {
    const { turn, send, passed, answers, failures, handBackChanged } = startGate();
    turn.pause();
    for (const method of ['Page.navigate', 'Browser.setWindowBounds', 'Runtime.evaluate']) send(method);
    handBackChanged();
    expect(passed).toEqual([2]);
    expect(failures()).toEqual([1, 3].map((id) => [id, PAGE_CHANGED]));
    expect(answers.map(({ sessionId }) => sessionId)).toEqual(['A', 'A']);
  });

  it('fails a script of Playwright’s with a throw, and any other with a protocol error', () => {
    const { turn, send, answers, handBackChanged } = startGate();
    turn.pause();
    send(...FIND);
    send('Runtime.evaluate');
    handBackChanged();
    expect(answers).toMatchObject([{ result: { exceptionDetails: {} } }, { error: {} }]);
  });

  it('refuses commands past its count, and has room again in the next turn', () => {
    const { turn, send, passed, failures } = startGate();
    const most = LIMITS.waitingAgentCommands;
    turn.pause();
    for (let count = 0; count <= most; count++) send('Input.insertText');
    send('Fetch.continueRequest');
    expect([failures(), passed]).toEqual([[[most + 1, QUEUE_FULL]], [most + 2]]);
    turn.resume();
    turn.pause();
    send('Input.insertText');
    expect([failures().length, passed.length]).toEqual([1, most + 1]);
  });

  it('refuses commands past its size', () => {
    const { turn, send, failures } = startGate();
    const text = 'x'.repeat(LIMITS.waitingAgentChars / 2);
    turn.pause();
    send('Input.insertText', { text });
    send('Input.insertText', { text });
    expect(failures()).toEqual([[2, QUEUE_FULL]]);
  });

  it.each(['{', 'null', '[]', '{"id":"1","method":"Page.enable"}'])('answers %s with an error', (text) => {
    const { turn, gate, passed, answers } = startGate();
    turn.pause();
    gate.fromAgent(text);
    expect([passed, answers[0].error.code]).toEqual([[], -32600]);
  });

  it('drops the answer to a dialog that the person closed, and sends one to a dialog left open', () => {
    const { turn, gate, send, passed, answers, handBackChanged } = startGate();
    turn.pause();
    send('Page.handleJavaScriptDialog', {}, 'A');
    send('Page.handleJavaScriptDialog', {}, 'B');
    const closed = { method: 'Page.javascriptDialogClosed', params: {}, sessionId: 'A' };
    gate.fromBrowser(JSON.stringify(closed));
    handBackChanged();
    expect([passed, answers]).toEqual([[2], [{ id: 1, sessionId: 'A', result: {} }, closed]]);
  });

  it('lets a click that is under way end, but not the next begin', () => {
    const { turn, send, passed } = startGate();
    send(...START_CLICK);
    turn.pause();
    send('Input.dispatchMouseEvent');
    send(...END_CLICK);
    send('Input.dispatchMouseEvent');
    send(...START_CLICK);
    expect(passed).toEqual([1, 2, 3]);
  });

  it('takes a click that began long ago to have failed', () => {
    const { turn, send, passed } = startGate();
    send(...START_CLICK);
    turn.pause();
    vi.advanceTimersByTime(2000);
    send('Input.dispatchMouseEvent');
    expect(passed).toEqual([1]);
  });

  it('lets go of a key that was down before, but not of one whose press waits', () => {
    const { turn, send, passed } = startGate();
    send('Input.dispatchKeyEvent', { type: 'keyDown' });
    turn.pause();
    for (const type of ['keyUp', 'keyDown', 'keyUp']) send('Input.dispatchKeyEvent', { type });
    expect(passed).toEqual([1, 2]);
  });

  it.each([
    ['finds its element again', FIND],
    ['checks its element again', script('injected.checkElementStates(node, states)')],
  ])('fails a locator that swallowed its failure and %s, once', (_, retry) => {
    const { turn, send, passed, failures, handBackChanged } = startGate();
    turn.pause();
    send('DOM.getContentQuads');
    handBackChanged();
    send('Runtime.releaseObject');
    send(...retry);
    send(...retry);
    expect([passed, failures()]).toEqual([[2, 4], [1, 3].map((id) => [id, PAGE_CHANGED])]);
  });

  it('does not take a new locator for the retry of a key that failed', () => {
    const { turn, send, passed, handBackChanged } = startGate();
    turn.pause();
    send('Input.dispatchKeyEvent');
    handBackChanged();
    send(...FIND);
    expect(passed).toEqual([2]);
  });

  it('expects no retry of a locator that was also thrown at', () => {
    const { turn, send, passed, handBackChanged } = startGate();
    turn.pause();
    send('DOM.getContentQuads');
    send(...script('() => ({ width: innerWidth, height: innerHeight })'));
    handBackChanged();
    send('Runtime.releaseObject');
    send(...FIND);
    expect(passed).toEqual([3, 4]);
  });

  it('does not take a later locator for a retry', () => {
    const { turn, send, passed, handBackChanged } = startGate();
    turn.pause();
    send('DOM.getContentQuads');
    handBackChanged();
    vi.advanceTimersByTime(1000);
    send('Runtime.releaseObject');
    send(...FIND);
    expect(passed).toEqual([2, 3]);
  });

  it('sends nothing for an agent that has left', () => {
    const { turn, gate, send, passed } = startGate();
    turn.pause();
    send('Page.navigate');
    gate.close();
    expect(turn.state).toBe('unknown');
    turn.resume();
    expect(passed).toEqual([]);
  });
});

describe('the turn', () => {
  it('tells each waiter whether the person acted during this turn', async () => {
    const { turn, handBackChanged } = startGate();
    turn.noteChange();
    expect(await turn.wait()).toEqual({ changed: false });
    turn.pause();
    const both = Promise.all([turn.wait(), turn.wait()]);
    handBackChanged();
    expect(await both).toEqual([{ changed: true }, { changed: true }]);
    turn.pause();
    const next = turn.wait();
    turn.resume();
    expect(await next).toEqual({ changed: false });
  });

  it('is paused only while someone waits and nothing goes on', async () => {
    const turn = new AgentTurn(new Log());
    const caller = new AbortController();
    turn.pause();
    expect(turn.state).toBe('unknown');
    const waiting = turn.wait({ signal: caller.signal });
    expect(turn.state).toBe('paused');
    caller.abort(new Error('Gave up'));
    await expect(waiting).rejects.toThrow('Gave up');
    expect(turn.state).toBe('unknown');
    turn.addObedientAgent();
    turn.noteAgentActed();
    expect(turn.state).toBe('working');
    turn.resume();
    turn.pause();
    expect(turn.state).toBe('paused');
  });
});
