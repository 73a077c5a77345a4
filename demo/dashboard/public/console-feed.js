const MAX_LINES = 200;
const MAX_CHARACTERS = 2000;

const create = (tag, properties) => Object.assign(document.createElement(tag), properties);

// The streamed page writes these lines, so they only ever become text.
function createLine({ level, text, timestamp }) {
  const time = new Date(timestamp ?? Date.now()).toLocaleTimeString([], { hourCycle: 'h23' });
  const line = create('p');
  line.dataset.level = level;
  line.append(
    create('small', { textContent: `${time} ${level}` }),
    text.length > MAX_CHARACTERS ? `${text.slice(0, MAX_CHARACTERS)}…` : text,
  );
  return line;
}

/** Lists the latest of the page's console lines and the stream's own errors. */
export function showConsole(panel, stream) {
  const log = panel.querySelector('[role=log]');
  const pending = [];
  let following = true;
  log.addEventListener('scroll', () => (following = log.scrollHeight - log.scrollTop - log.clientHeight < 8));

  function flush() {
    log.append(...pending.splice(0).map(createLine));
    while (log.childElementCount > MAX_LINES) log.firstElementChild.remove();
    if (following) log.scrollTop = log.scrollHeight;
  }

  // One layout a frame, however fast the page logs.
  function add(entry) {
    if (pending.push(entry) === 1) requestAnimationFrame(flush);
    if (pending.length > MAX_LINES) pending.shift();
  }

  stream.addEventListener('stream-console', ({ detail }) => add({ ...detail, level: detail.level ?? 'error' }));
  stream.addEventListener('stream-error', ({ detail }) => add({ level: 'error', text: `Stream: ${detail.message}` }));
  panel.querySelector('button').addEventListener('click', () => log.replaceChildren());
}
