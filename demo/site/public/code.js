import { onSubmit, say } from './form.js';
import { advance, requireStage } from './stage.js';

requireStage('approved');
const boxes = [...document.querySelectorAll('.digits input')];

boxes.forEach((box, index) => {
  box.addEventListener('focus', () => box.select());
  box.addEventListener('input', () => {
    box.value = box.value.replace(/\D/g, '');
    if (box.value) boxes[index + 1]?.focus();
  });
  box.addEventListener('keydown', ({ key }) => {
    if (key === 'Backspace' && !box.value) boxes[index - 1]?.focus();
  });
  // As on real sites, only a true paste event spreads the code: inserted text stops at one digit.
  box.addEventListener('paste', (event) => {
    event.preventDefault();
    const digits = event.clipboardData.getData('text').match(/\d/g) ?? [];
    const targets = boxes.slice(digits.length >= boxes.length ? 0 : index).slice(0, digits.length);
    targets.forEach((target, position) => (target.value = digits[position]));
    targets.at(-1)?.focus();
    console.log(`Pasted ${targets.length} digits`);
  });
});

onSubmit(() => {
  const entered = boxes.map((box) => box.value).join('');
  if (entered === document.querySelector('#code').textContent) advance('signed-in', 'order.html');
  else say('That is not the code.', 'warn');
});
