import '@browser-stream/element';

const template = document.querySelector('template');

// A small element is sent small pictures, and one that is off screen is sent none.
for (const [index, src] of new URLSearchParams(location.search).getAll('src').entries()) {
  const tile = document.importNode(template.content, true);
  const stream = tile.querySelector('browser-stream');
  stream.src = src;
  tile.querySelector('h2').textContent = `Session ${index + 1}`;
  tile.querySelector('input').addEventListener('change', ({ target: { checked } }) => {
    Object.assign(stream, { viewOnly: !checked, controls: checked, maxFps: checked ? 0 : 2 });
    stream.parentElement.scrollIntoView({ block: 'nearest' });
  });
  document.querySelector('#wall').append(tile);
}
