/** Calls `handle(fields, event)` in place of submitting the page's form. */
export function onSubmit(handle) {
  const [form] = document.forms;
  form.addEventListener('submit', (event) => {
    event.preventDefault();
    form.querySelector('[role=status]')?.replaceChildren();
    handle(Object.fromEntries(new FormData(form)), event);
  });
}

/** Shows a line under the form and logs it, so that it reaches the dashboard's console feed too. */
export function say(text, level = 'log') {
  const status = document.querySelector('[role=status]');
  status.textContent = text;
  status.dataset.level = level;
  console[level](text);
}
