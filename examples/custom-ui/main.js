import { bindInput, CanvasRenderer, StreamClient } from '@browser-stream/client';

const canvas = document.querySelector('canvas');
const form = document.querySelector('form');
const status = document.querySelector('[role=status]');

const src = new URLSearchParams(location.search).get('src');
const client = new StreamClient(src, { maxFps: 30, renderer: new CanvasRenderer(canvas) });
const input = bindInput(canvas, client);

client.on('state', (state) => (status.textContent = state));
client.on('error', (error) => (status.textContent = error.message));
client.on('notice', (notice) => (status.textContent = notice.message));
// The default value shows unless the person has typed something.
for (const type of ['tabs', 'url']) client.on(type, () => (form.address.defaultValue = client.url ?? ''));

form.addEventListener('submit', (event) => {
  event.preventDefault();
  client.send({ type: 'navigate', url: form.address.value });
  form.reset();
  input.focus();
});

// Dialogs, lists and pickers are not in the picture. This UI asks a confirm, and declines the rest.
client.on('prompt', ({ prompt }) => {
  if (!prompt) return;
  const accept = prompt.dialogType === 'confirm' && confirm(`${prompt.origin} says: ${prompt.message}`);
  client.send({ type: 'prompt_answer', id: prompt.id, accept });
});
