/** Starts the agent on a click, and shows its steps in every open dashboard. */
export function showAgent(panel) {
  const button = panel.querySelector('button');
  const list = panel.querySelector('ol');
  const outcome = panel.querySelector('#outcome');

  function show({ state, steps, problem }) {
    panel.dataset.state = state;
    // Unlike `disabled`, this leaves the keyboard's focus on the button.
    button.ariaDisabled = String(state === 'running');
    // Steps that are already listed stay, so that a screen reader announces only the new one.
    while (list.children.length > steps.length) list.lastElementChild.remove();
    for (const textContent of steps.slice(list.children.length))
      list.append(Object.assign(document.createElement('li'), { textContent }));
    outcome.textContent = state === 'done' ? 'Finished. The receipt is yours to download.' : (problem ?? '');
  }

  new EventSource('agent').addEventListener('message', ({ data }) => show(JSON.parse(data)));
  button.addEventListener('click', async () => {
    if (button.ariaDisabled === 'true') return;
    const response = await fetch('agent', { method: 'POST' }).catch(() => undefined);
    if (response?.ok) return;
    const problem = (await response?.text()) ?? 'The demo has stopped. Run "npm start" again.';
    show({ state: 'failed', steps: [], problem });
  });
}
