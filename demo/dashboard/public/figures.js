const REFRESH_MS = 500;
const ENCODINGS = { jpeg: 'JPEG', png: 'PNG', webp: 'WebP', tiles: 'Tiles', video: 'Video' };

const whole = (value, unit) => (value === undefined ? [] : [Math.round(value), unit]);
const rate = (bytes) => (bytes >= 1e6 ? [(bytes / 1e6).toFixed(1), 'MB/s'] : whole(bytes && bytes / 1e3, 'kB/s'));

/** Keeps the panel in step with the client's figures. */
export function showFigures(panel, stream) {
  const note = panel.querySelector('#video-note');

  function show(id, [value = '–', unit]) {
    const suffix = unit ? [' ', Object.assign(document.createElement('small'), { textContent: unit })] : [];
    panel.querySelector(`#${id}`).replaceChildren(value, ...suffix);
  }

  // A timer, because a still page sends no frames and its rates must still fall to zero.
  setInterval(() => {
    const stats = (stream.getAttribute('state') === 'live' && stream.client?.stats) || {};
    show('fps', whole(stats.fps, 'fps'));
    show('bandwidth', rate(stats.bytesPerSecond));
    show('age', whole(stats.frameAgeMs, 'ms'));
    show('round-trip', whole(stats.roundTripMs, 'ms'));
    show('encoding', [ENCODINGS[stats.encoding]]);
    note.hidden = !stats.videoUnavailable;
    note.textContent = stats.videoUnavailable ?? '';
  }, REFRESH_MS);
}
