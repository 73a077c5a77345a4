import { showAgent } from './agent-panel.js';
import { showConsole } from './console-feed.js';
import { showFigures } from './figures.js';
import { bindSettings } from './settings.js';

const stream = document.querySelector('browser-stream');
const badge = document.querySelector('#state');

stream.addEventListener('stream-state', ({ detail }) => (badge.textContent = badge.dataset.state = detail.state));
bindSettings(document.querySelector('#settings'), stream);
showFigures(document.querySelector('#figures'), stream);
showConsole(document.querySelector('#console'), stream);
showAgent(document.querySelector('#agent'));

// The daemon takes a free port, so its addresses cannot be written in the markup.
const { src, script } = await (await fetch('config.json')).json();
stream.setAttribute('src', src);
await import(script);
