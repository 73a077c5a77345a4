const ROWS = {
  type: 'Type 24 characters',
  scroll: 'Scroll the Python manual',
  'scroll-handbook': 'Scroll the Debian handbook',
  'scroll-pane': 'Scroll an inner pane',
};
const [LEFT, DECADE, ROW, TOP] = [200, 100, 52, 70];

/** An SVG of the bytes that each kind of work took, on a logarithmic axis from 1 KB to 100 MB. */
export function drawChart(results) {
  const rows = Object.entries(ROWS).filter(([name]) => results[name]?.['agent-browser']);
  const bottom = TOP + rows.length * ROW;
  const xOf = (kilobytes) => Math.round(LEFT + Math.max(0, Math.log10(kilobytes)) * DECADE);
  const size = (kilobytes) =>
    `${Number((kilobytes >= 1000 ? kilobytes / 1000 : kilobytes).toPrecision(2))} ${kilobytes >= 1000 ? 'MB' : 'KB'}`;
  const text = (x, y, words, more = '') => `<text x="${x}" y="${y}" ${more}>${words}</text>`;
  const bar = (y, { kilobytes }, colour) =>
    `<rect x="${LEFT}" y="${y}" width="${xOf(kilobytes) - LEFT}" height="16" fill="${colour}"/>${text(xOf(kilobytes) + 6, y + 13, size(kilobytes))}`;
  const ticks = [1, 10, 100, 1e3, 1e4, 1e5].map(
    (value) =>
      `<path d="M${xOf(value)} ${TOP - 8}V${bottom}" stroke="#e3e5ea"/>${text(xOf(value), bottom + 18, size(value), 'text-anchor="middle" fill="#666"')}`,
  );
  const bars = rows.map(([name, label], index) => {
    const y = TOP + index * ROW;
    return (
      text(LEFT - 10, y + 22, label, 'text-anchor="end"') +
      bar(y, results[name].ours, '#2457d6') +
      bar(y + 18, results[name]['agent-browser'], '#9aa1ad')
    );
  });
  return `<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 740 ${bottom + 34}" font-family="system-ui, sans-serif" font-size="13" fill="#1b1e24">
<rect width="100%" height="100%" fill="#fff"/>
${text(16, 26, 'Bytes sent to the viewer at 1280x720 (logarithmic scale)', 'font-size="15" font-weight="600"')}
<rect x="${LEFT}" y="39" width="12" height="12" fill="#2457d6"/>${text(LEFT + 18, 50, 'browser-stream')}
<rect x="${LEFT + 140}" y="39" width="12" height="12" fill="#9aa1ad"/>${text(LEFT + 158, 50, 'agent-browser 0.41.2')}
${[...ticks, ...bars].join('\n')}
</svg>
`;
}
