import { runAgent } from '../agent/run.js';

const WAITING = 'A person has control, so the agent is waiting.';

/** Runs the agent, one run at a time, and keeps what dashboards show of the latest. */
export function agentRunner({ daemon, siteUrl, pace, record }) {
  let run = { state: 'idle', steps: [] };
  let stopper;
  let isHeld = false;
  const subscriptions = [
    daemon.on('control-taken', () => (isHeld = true)),
    daemon.on('control-returned', () => (isHeld = false)),
  ];

  /** Returns false if the agent is running already. */
  function start() {
    if (run.state === 'running') return false;
    const current = (run = { state: 'running', steps: [] });
    const { signal } = (stopper = new AbortController());
    const step = (text) => {
      // The agent goes back to an earlier step when a person has undone it.
      const index = current.steps.indexOf(text);
      if (index < 0) Object.assign(current, { steps: [...current.steps, text], remark: undefined });
      else current.steps.length = index + 1;
    };
    const remark = (text) => (current.remark = text);
    record(() => runAgent({ daemon, siteUrl, pace, stop: signal, step, remark })).then(
      () => (run = { state: 'done', steps: current.steps, outcome: 'Finished. The receipt is yours to download.' }),
      ({ message }) => (run = { state: signal.aborted ? 'stopped' : 'failed', steps: current.steps, outcome: message }),
    );
    return true;
  }

  const stop = () => stopper?.abort();
  return {
    start,
    stop,
    report: () => (run.state === 'running' && isHeld ? { ...run, remark: WAITING } : run),
    close: () => [stop, ...subscriptions].forEach((end) => end()),
  };
}
