import { onSubmit, say } from './form.js';
import { advance } from './stage.js';

let popup;

onSubmit(({ username, password }) => {
  if (username.trim().toLowerCase() !== 'demo' || password !== 'open-sesame')
    return say('Wrong username or password.', 'warn');
  popup = open('approve.html', 'approve', 'popup,width=520,height=480');
  if (popup) say('Waiting for approval in the popup.');
  else say('The popup was blocked. Allow it and try again.', 'warn');
});

addEventListener('message', ({ source, data }) => {
  if (source !== popup) return;
  if (data === 'approved') advance('approved', 'code.html');
  else say('The sign-in was denied.', 'warn');
});
