import type { ClientMessage } from '@browser-stream/protocol';
import { html, nothing } from 'lit';
import { ref } from 'lit/directives/ref.js';
import { find, isInteractive, type Host } from '../controllers/host.js';
import { iconButton, onSubmit, type View } from './parts.js';
import { followButton, isPinned, tabStrip } from './tabs.js';

/** Tabs, history and the address. Without the navigation extension it only shows them. */
export function toolbar(host: Host, focusPage: () => void, control: View): View {
  const { client } = host;
  const enabled = isInteractive(host) && Boolean(client?.supports('navigation.1'));
  const { canGoBack, canGoForward, loading } = client?.latest.navigation ?? {};
  const url = client?.url ?? '';
  const send = (message: ClientMessage): void => void client?.send(message);
  const go = (action: 'back' | 'forward' | 'reload' | 'stop') => () => send({ type: 'history', action });
  const navigate = onSubmit(({ address }) => {
    if (!enabled || !address.trim()) return;
    send({ type: 'navigate', url: address });
    focusPage();
  });
  // What the person is typing is left alone when the page navigates meanwhile.
  const showUrl = (element?: Element): void => {
    const input = element as HTMLInputElement | undefined;
    if (!input || input.defaultValue === url) return;
    const focused = input.matches(':focus');
    const typing = focused && input.value !== input.defaultValue;
    input.defaultValue = url;
    if (typing) return;
    input.value = url;
    if (focused) input.select();
  };
  const openTab = (): void => {
    send({ type: 'tab', action: 'open' });
    find(host, '.address input')?.focus();
  };
  const revert = ({ target }: Event): void => (target as HTMLInputElement).form?.reset();
  const toggleFullScreen = (): void =>
    void (host.matches(':fullscreen') ? document.exitFullscreen() : host.requestFullscreen());
  return html`<div
    class="toolbar ${loading ? 'loading' : ''}"
    part="toolbar"
    role="group"
    aria-label="Browser controls"
  >
    <div class="row">
      ${tabStrip(host, enabled, focusPage)}
      ${enabled && !isPinned(host) ? iconButton('plus', 'New tab', openTab) : nothing} ${followButton(host)} ${control}
    </div>
    <form class="row address" @submit=${navigate}>
      ${iconButton('back', 'Back', go('back'), !enabled || !canGoBack)}
      ${iconButton('forward', 'Forward', go('forward'), !enabled || !canGoForward)}
      ${loading ? iconButton('close', 'Stop', go('stop'), !enabled) : iconButton('reload', 'Reload', go('reload'), !enabled)}
      <input
        name="address"
        part="address"
        aria-label="Address"
        inputmode="url"
        autocomplete="off"
        autocapitalize="off"
        spellcheck="false"
        ?readonly=${!enabled}
        ${ref(showUrl)}
        @focus=${({ target }: Event) => (target as HTMLInputElement).select()}
        @blur=${revert}
        @keydown=${(event: KeyboardEvent) => event.key === 'Escape' && revert(event)}
      />
      ${globalThis.document?.fullscreenEnabled ? iconButton('fullscreen', 'Full screen', toggleFullScreen) : nothing}
    </form>
  </div>`;
}
