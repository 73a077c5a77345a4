/** Offers the replay of the agent's last run. Returns a function that shows what the demo's server says. */
export function bindReplay(button, dialog) {
  const player = dialog.querySelector('browser-replay');
  let replay;
  button.addEventListener('click', async () => {
    await import(replay.script);
    player.src = replay.src;
    dialog.showModal();
    player.play();
  });
  dialog.addEventListener('close', () => player.pause());
  return (latest) => {
    replay = latest;
    button.hidden = !replay;
  };
}
