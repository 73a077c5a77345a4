// The sign-in is make-believe: how far it has got is kept in the browser for all its tabs, and no server checks it.

/** Records that the visitor has reached `stage`, and moves on to `page`. */
export function advance(stage, page) {
  localStorage.setItem('stage', stage);
  location.assign(page);
}

/** Sends a visitor who is not at `stage` to the sign-in page. */
export function requireStage(stage) {
  if (localStorage.getItem('stage') !== stage) location.replace('sign-in.html');
}
