const PARTS = 30;

const template = document.querySelector('template');
for (let part = 1; part <= PARTS; part++) {
  const heading = Object.assign(document.createElement('h2'), { textContent: `Part ${part} of ${PARTS}` });
  template.before(heading, template.content.cloneNode(true));
}
