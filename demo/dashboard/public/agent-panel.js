const GONE = { state: 'gone', steps: [], outcome: 'The demo is not running, so start it again with "npm start".' };

// Writing the same text again would make a screen reader repeat it.
function write(element, text = '') {
  if (element.textContent !== text) element.textContent = text;
}

/** Starts and stops the agent on a click. Returns a function that shows a run. */
export function bindAgent(panel) {
  const [start, stop, list, remarks, outcomes] = ['#run', '#stop', 'ol', '#remark', '#outcome'].map((selector) =>
    panel.querySelector(selector),
  );

  function show({ state, steps, remark, outcome } = GONE) {
    panel.dataset.state = state;
    // Unlike `disabled`, this leaves the keyboard's focus on the button.
    start.ariaDisabled = String(state === 'running' || state === 'gone');
    stop.ariaDisabled = String(state !== 'running');
    // Steps that are already listed stay, so that a screen reader announces only the new one.
    while (list.children.length > steps.length) list.lastElementChild.remove();
    steps.forEach((text, index) => write(list.children[index] ?? list.appendChild(document.createElement('li')), text));
    write(remarks, remark);
    write(outcomes, outcome);
  }

  // The server ignores a press that comes at the wrong time, and the next status says what came of it.
  const send = (method) => fetch('agent', { method }).catch(() => {});
  start.addEventListener('click', () => send('POST'));
  stop.addEventListener('click', () => send('DELETE'));
  return show;
}
