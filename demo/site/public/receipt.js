const rows = Object.entries(JSON.parse(localStorage.getItem('order')) ?? {});
if (!rows.length) location.replace('order.html');

const create = (tag, textContent) => Object.assign(document.createElement(tag), { textContent });
document.querySelector('dl').append(...rows.flatMap(([name, value]) => [create('dt', name), create('dd', value)]));

const lines = ['Demo print shop receipt', ...rows.map((row) => row.join(': ')), ''];
document.querySelector('[download]').href = URL.createObjectURL(new Blob([lines.join('\n')], { type: 'text/plain' }));
