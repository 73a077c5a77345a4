import { onSubmit, say } from './form.js';

onSubmit(({ name, message }) => {
  say(`Note from ${name.trim() || 'a visitor'}: ${message.trim() || '(no message)'}`);
  document.forms[0].reset();
});
