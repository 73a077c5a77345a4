import type { ClientMessages } from '@browser-stream/protocol';
import { answerPrompt } from './capabilities/answers.js';
import type { Session } from './session.js';
import type { Viewer } from './viewer.js';

/** `weight` is the message's size, in the units that the limits on input count. What it throws, the viewer is told. */
export type Handler<Message> = (viewer: Viewer, message: Message, weight: number) => unknown;
export type Handlers = { [Type in keyof ClientMessages]: Handler<ClientMessages[Type]> };

/** The one handler of each message that a viewer can send. */
export function createHandlers(session: Session): Handlers {
  const { views, actions, toolbar, uploads, downloads, resize, handoff, control, context } = session;
  return {
    // About the viewer's own stream.
    ack: (viewer, message) => views.of(viewer).pictures.ack(message),
    config: (viewer, message) => views.of(viewer).pictures.configure(message),
    view: (viewer, message) => views.of(viewer).pictures.setView(message),
    refresh: (viewer, message) => views.of(viewer).pictures.refresh(message),
    ping: (viewer, { sentAt }) => viewer.send({ type: 'pong', sentAt, timestamp: Date.now() }, 'pong'),
    // The server has dealt with this, since a session knows nothing of tokens.
    renew: () => {},
    listen: (viewer) => session.sound.offer(viewer),
    rewind: (viewer, { at }) => session.rewind?.look(viewer, at),
    watch: (viewer, { mode, tabId }) => views.watch(viewer, mode, tabId),
    stay(viewer) {
      views.of(viewer).placement.act('other');
      if (control.holder === viewer) control.take(viewer);
    },
    // Like saving a download, this does nothing to the browser.
    dismiss_download: (_viewer, { id }) => downloads.dismiss(id),

    control_action(viewer, { action }) {
      // Whoever takes over must see the page as it is now.
      if (action === 'take') session.rewind?.look(viewer, undefined);
      if (action === 'take') control.take(viewer);
      else control.release(viewer, 'handed-back');
    },

    // Actions on the browser, each of which passes the gate.
    input_mouse: (viewer, message, weight) => actions.input(viewer, message, weight),
    input_keyboard: (viewer, message, weight) => actions.input(viewer, message, weight),
    input_touch: (viewer, message, weight) => actions.input(viewer, message, weight),
    input_text: (viewer, message, weight) => actions.enterText(viewer, message, weight),
    prompt_answer: (viewer, answer) => answerPrompt(answer, views.of(viewer), context.browser.tabs, actions),
    upload: (viewer, message) => actions.admit(viewer) && uploads.choose(viewer, message),
    drop: (viewer, message) => uploads.drop(viewer, message),
    paste: (viewer, message, weight) => uploads.paste(viewer, message, weight),
    navigate: (viewer, message) => toolbar.navigate(viewer, message),
    history: (viewer, message) => toolbar.history(viewer, message),
    find: (viewer, message) => session.tools.find(viewer, message),
    zoom: (viewer, message) => session.tools.zoom(viewer, message),
    pick_suggestion: (viewer, message) => session.tools.pickSuggestion(viewer, message),
    menu_action: (viewer, message) => session.tools.menuAction(viewer, message),
    open_popup: (viewer, message) => toolbar.openPopup(viewer, message),
    tab(viewer, { action, tabId }) {
      if (action === 'open') return session.holdMessages(viewer, toolbar.openTab(viewer));
      return action === 'select' ? toolbar.selectTab(viewer, tabId) : toolbar.closeTab(viewer, tabId);
    },
    resize: (viewer, message) => resize.request(viewer, message),
    handoff_action: (viewer, message) => actions.admit(viewer, false) && handoff.answer(viewer, message),
  };
}
