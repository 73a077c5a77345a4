import { Ending } from './endings.js';
import { nextTask } from './tasks.js';

const MAX_TRIES = 3;
const SETTLE_MS = 500;

/** Says what a person did to make a task fail, if anything. */
function explain({ shop, hands, turns }) {
  if (shop.page?.isClosed()) return 'The agent’s tab was closed, so it went on in another.';
  if (turns.wasInterrupted) return 'The agent got control back, and looked at the page again.';
  if (hands.isOffPage) return 'The page changed while the agent worked, so it looked again.';
}

/** Looks, does one task, and looks again until the job is finished. An interrupted task is simply picked anew. */
export async function work(agent) {
  const { hands, turns, memory, remark } = agent;
  for (let failures = 0; !memory.isFinished;) {
    await turns.wait();
    turns.wasInterrupted = false;
    hands.pageName = undefined;
    try {
      const task = await nextTask(agent);
      await task(agent);
      failures = 0;
    } catch (error) {
      if (error instanceof Ending) throw error;
      // A link takes a moment to open, and so does the blank tab that replaces the last one.
      await turns.wait(SETTLE_MS);
      const explanation = explain(agent);
      if (explanation) remark(explanation);
      else if (++failures === MAX_TRIES) throw error;
    }
  }
}
