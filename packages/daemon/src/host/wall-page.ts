import { pageOf } from '../server/pages.js';

const STYLE = `
body{margin:0;padding:0 16px 16px;font:15px/1.4 system-ui,sans-serif}
h1{margin:16px 0 0;font-size:20px}
h2{flex:1;min-width:0;margin:0;overflow:hidden;font-size:inherit;text-overflow:ellipsis;white-space:nowrap}
#wall{display:grid;grid-template-columns:repeat(auto-fill,minmax(min(100%,300px),1fr));gap:16px;align-items:start}
section{overflow:hidden;border:2px solid #8884;border-radius:10px}
header{display:flex;gap:8px;padding:8px 12px}
section p{margin:0;padding:0 12px 8px;overflow-wrap:anywhere}
section p:empty,browser-stream::part(control),browser-stream::part(view-only),browser-stream::part(handoff){display:none}
.asking{border-color:#d98200;background:#d9820022}
a{font-weight:600}`;

// What sessions say is only ever set as text. A tile is moved only when its place changes, so it keeps its focus.
const SCRIPT = `
const [wall, status, template] = ['#wall', '#status', 'template'].map((selector) => document.querySelector(selector));
const token = new URLSearchParams(location.search).get('token')?.trim();
const tiles = new Map();

function addTile({ id, label, watchUrl, viewerUrl }) {
  const tile = document.importNode(template.content.firstElementChild, true);
  tile.querySelector('h2').textContent = label || id;
  tile.querySelector('a').href = viewerUrl;
  tile.querySelector('browser-stream').setAttribute('src', watchUrl);
  tiles.set(id, tile);
  return tile;
}

function show(sessions, note) {
  for (const [id, tile] of tiles) if (!sessions.some((session) => session.id === id)) tiles.delete(id), tile.remove();
  const asking = sessions.filter(({ handoff }) => handoff);
  [...asking, ...sessions.filter(({ handoff }) => !handoff)].forEach((session, place) => {
    const tile = tiles.get(session.id) ?? addTile(session);
    tile.className = session.handoff ? 'asking' : '';
    tile.querySelector('p').textContent = session.handoff ?? '';
    tile.querySelector('a').textContent = session.handoff ? 'Help' : 'Open';
    if (wall.children[place] !== tile) wall.insertBefore(tile, wall.children[place] ?? null);
  });
  note ??= sessions.length ? sessions.length + ' running, ' + asking.length + ' asking for help' : 'No session is running. Start one with POST /sessions.';
  if (status.textContent !== note) status.textContent = note;
  document.title = (asking.length ? '(' + asking.length + ') ' : '') + 'Sessions';
}

(async function poll() {
  const answer = await fetch('sessions', { headers: token ? { Authorization: 'Bearer ' + token } : {} })
    .then((response) => response.json())
    .catch(() => ({ error: 'The host is not answering.' }));
  show(answer.sessions ?? [], answer.error);
  setTimeout(poll, 1000);
})();`;

export const sendWallPage = pageOf({
  title: 'Sessions',
  style: STYLE,
  body: `<main><h1>Sessions</h1><p id="status" role="status">Loading…</p><div id="wall"></div></main>
<template><section><header><h2></h2><a target="_blank"></a></header><p></p><browser-stream view-only max-fps="2"></browser-stream></section></template>
<script src="browser-stream.js"></script>`,
  script: SCRIPT,
});
