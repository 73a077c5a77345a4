import { runAgent } from '../agent.js';

/** `POST /agent` starts the agent, one run at a time. `GET /agent` reports the latest run as server-sent events. */
export function agentRoutes({ daemon, siteUrl }) {
  const watchers = new Set();
  let run = { state: 'idle', steps: [] };

  const report = (response) => response.write(`data: ${JSON.stringify(run)}\n\n`);
  function update(change) {
    run = { ...run, ...change };
    watchers.forEach(report);
  }

  return {
    'GET /agent'(_, response) {
      watchers.add(response.writeHead(200, { 'Content-Type': 'text/event-stream', 'Cache-Control': 'no-store' }));
      response.on('close', () => watchers.delete(response));
      report(response);
    },
    'POST /agent'({ headers }, response) {
      if (headers.origin !== `http://${headers.host}`)
        return response.writeHead(403).end('Only the dashboard may start the agent.');
      if (run.state === 'running') return response.writeHead(409).end('The agent is already running.');
      update({ state: 'running', steps: [], problem: undefined });
      runAgent({ daemon, siteUrl, step: (text) => update({ steps: [...run.steps, text] }) }).then(
        () => update({ state: 'done' }),
        // Playwright follows its message with a call log.
        (error) => update({ state: 'failed', problem: error.message.split('\n')[0] }),
      );
      response.writeHead(202).end();
    },
  };
}
