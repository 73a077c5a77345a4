import { css } from 'lit';

/** Buttons, fields, cards, and the toolbar, prompts and tray that are made of them. */
export const viewStyles = css`
  p,
  ul,
  form {
    margin: 0;
    padding: 0;
    overflow-wrap: anywhere;
  }
  /* A sentence may run the other way from the host page, as English or the remote page's text does. */
  p,
  strong,
  small,
  .grow,
  .who,
  .people span,
  .instructions,
  [role='option'] {
    unicode-bidi: plaintext;
  }
  small {
    display: block;
    color: var(--_bs-muted);
    font-size: 12px;
  }
  svg {
    flex: none;
    width: 16px;
    height: 16px;
    fill: none;
    stroke: currentColor;
    stroke-width: 1.5;
    stroke-linecap: round;
    stroke-linejoin: round;
  }
  progress {
    display: block;
    width: 100%;
    accent-color: var(--_bs-accent);
  }
  button,
  .button,
  input {
    min-height: 32px;
    padding: 0 12px;
    border: 1px solid var(--_bs-line);
    border-radius: calc(var(--_bs-radius) * 0.75);
    background: var(--_bs-surface);
    color: inherit;
    font: inherit;
  }
  input {
    border-color: var(--_bs-edge);
  }
  button,
  .button {
    position: relative;
    display: inline-flex;
    flex: none;
    gap: 6px;
    align-items: center;
    justify-content: center;
    font-weight: 500;
    text-decoration: none;
    cursor: pointer;
  }
  button:hover:enabled,
  .button:hover {
    background-image: linear-gradient(var(--_bs-tint) 0 0);
  }
  button:disabled {
    cursor: default;
  }
  .primary {
    border-color: transparent;
    background: var(--_bs-accent);
    color: var(--_bs-on-accent);
  }
  .icon {
    width: 32px;
    padding: 0;
    border: 0;
    background: none;
  }
  .icon:disabled,
  [aria-disabled='true'] {
    opacity: 0.45;
  }
  :focus-visible {
    outline: 2px solid var(--_bs-accent);
    outline-offset: -2px;
  }
  .primary:focus-visible {
    outline-offset: 2px;
  }
  .hidden {
    position: absolute;
    width: 1px;
    height: 1px;
    overflow: hidden;
    clip-path: inset(50%);
    white-space: nowrap;
  }
  .grow {
    flex: 1;
    min-width: 0;
    overflow-wrap: anywhere;
  }
  .actions {
    display: flex;
    flex-wrap: wrap;
    gap: 8px;
    justify-content: end;
    margin-inline-start: auto;
  }
  .actions button {
    min-width: 72px;
  }
  .card {
    border: 1px solid var(--_bs-line);
    border-radius: var(--_bs-radius);
    background: var(--_bs-surface);
    box-shadow: 0 6px 24px #0003;
  }

  /* A background's position and a transform's origin have no logical keywords. */
  .toolbar:dir(rtl) {
    --_bs-start: right;
  }
  .toolbar {
    --_bs-start: left;
    position: relative;
    border-bottom: 1px solid var(--_bs-line);
    background: color-mix(in srgb, var(--_bs-text) 8%, var(--_bs-surface));
  }
  .row {
    display: flex;
    gap: 2px;
    align-items: center;
    min-height: 38px;
    padding: 4px 6px 0;
  }
  .row ul {
    display: flex;
    gap: 2px;
    align-self: end;
    isolation: isolate;
    min-width: 0;
    overflow-x: auto;
    list-style: none;
    scrollbar-width: thin;
  }
  .tab {
    display: flex;
    flex: 0 1 auto;
    align-items: center;
    width: 200px;
    min-width: 44px;
    container-type: inline-size;
    border-radius: var(--_bs-radius) var(--_bs-radius) 0 0;
    color: var(--_bs-muted);
    font-size: 13px;
  }
  .tab[aria-current='true'] {
    position: sticky;
    inset-inline: 0;
    z-index: 1;
    min-width: min(104px, 100%);
    background: var(--_bs-surface);
    color: inherit;
  }
  .tab[aria-current='false'] + [aria-current='false'] {
    background: linear-gradient(var(--_bs-line) 0 0) var(--_bs-start) / 1px 50% no-repeat;
  }
  .tab .title {
    flex: 1;
    justify-content: start;
    min-width: 0;
    min-height: 34px;
    padding-inline-end: 2px;
    overflow: hidden;
    border: 0;
    background: none;
    font-weight: 400;
  }
  .tab bdi {
    overflow: hidden;
    text-overflow: ellipsis;
    white-space: nowrap;
  }
  .asking {
    flex: none;
    width: 8px;
    height: 8px;
    border: 4px solid var(--_bs-accent);
    border-radius: 50%;
  }
  .pill {
    min-height: 28px;
    padding: 0 10px;
    border-radius: 14px;
    font-size: 12px;
  }
  .row .follow {
    margin-inline-start: auto;
  }
  .tab .icon {
    width: 24px;
    min-height: 24px;
    margin-inline-end: 4px;
  }
  @container (max-width: 96px) {
    .tab .icon {
      display: none;
    }
    .tab .title {
      padding-inline-start: 6px;
    }
  }
  .address {
    padding: 5px 6px;
    background: var(--_bs-surface);
  }
  :dir(rtl) > .mirrored {
    scale: -1 1;
  }
  .address input {
    direction: ltr;
    flex: 1;
    min-width: 0;
    margin: 0 4px;
    border-color: transparent;
    border-radius: 16px;
    background: var(--_bs-tint);
    text-overflow: ellipsis;
  }
  .loading::after {
    content: '';
    position: absolute;
    inset: auto 0 -1px;
    height: 2px;
    background: var(--_bs-accent);
    transform-origin: var(--_bs-start);
    animation: load 8s cubic-bezier(0, 0.9, 0.2, 1);
  }

  .prompt,
  .shield {
    position: absolute;
    inset: 0;
  }
  .prompt.veil {
    outline: 0;
    background: #0006;
  }
  .dialog {
    width: 380px;
    max-width: 100%;
    margin: auto;
    padding: 16px;
  }
  .dialog form {
    display: grid;
    gap: 10px;
    grid-template-columns: minmax(0, 1fr);
    overflow-wrap: anywhere;
  }
  .dialog p {
    max-height: 40vh;
    overflow: auto;
    white-space: pre-wrap;
  }
  .fields {
    display: grid;
    gap: 10px;
  }
  .dialog label {
    display: grid;
    gap: 2px;
  }
  .dialog input {
    min-width: 0;
  }
  .choice {
    display: block;
    overflow: hidden;
    text-align: start;
    text-overflow: ellipsis;
  }
  .problem {
    color: light-dark(#b3261e, #ffb4ab);
  }
  .popup {
    position: absolute;
    max-width: 100%;
    overflow: auto;
  }
  .picker form {
    display: flex;
    flex-wrap: wrap;
    gap: 6px;
    padding: 6px;
  }
  .picker input {
    flex: 1;
    min-width: 64px;
  }
  .list {
    max-height: 320px;
    padding: 4px;
    overscroll-behavior: contain;
  }
  .rows {
    overflow-anchor: none;
  }
  .list:focus-visible {
    outline-width: 1px;
    outline-offset: -1px;
  }
  .list strong,
  [role='option'] {
    display: block;
    height: 2em;
    padding: 0 10px;
    overflow: hidden;
    border-radius: 4px;
    line-height: 2;
    text-overflow: ellipsis;
    white-space: nowrap;
    cursor: default;
  }
  .list [role='group'] [role='option'] {
    padding-inline-start: 22px;
  }
  [role='option'][aria-disabled='false']:hover {
    background-image: linear-gradient(var(--_bs-tint) 0 0);
  }
  [role='option'][aria-selected='true'] {
    background: var(--_bs-accent);
    color: var(--_bs-on-accent);
  }

  .tray {
    position: absolute;
    inset-inline-end: 0;
    bottom: 0;
    display: flex;
    /* Starts scrolled to its end, where the newest is. */
    flex-direction: column-reverse;
    width: min(360px, 100%);
    max-height: 100%;
    overflow: auto;
    pointer-events: none;
  }
  .toasts {
    display: grid;
    gap: 8px;
    grid-template-columns: 100%;
    padding: 10px;
  }
  .toast {
    display: flex;
    gap: 8px;
    align-items: center;
    padding-block: 8px;
    padding-inline: 14px 6px;
    box-shadow: 0 2px 8px #0003;
    pointer-events: auto;
  }
  .name {
    display: block;
    font-weight: 600;
  }

  @container (max-height: 280px) {
    .dialog {
      padding: 10px 12px;
    }
    .dialog form {
      gap: 6px;
    }
    .fields {
      grid-template-columns: 1fr 1fr;
    }
  }
  @keyframes load {
    from {
      scale: 0 1;
    }
  }
  @media (pointer: coarse) {
    input {
      font-size: 16px;
    }
    [role='option'] {
      height: 40px;
      line-height: 40px;
    }
  }
  @media (prefers-reduced-motion: reduce) {
    canvas,
    .spinner,
    .loading::after {
      animation: none;
      transition: none;
    }
  }
  @media (forced-colors: active) {
    [role='option'][aria-selected='true'],
    .tab[aria-current='true'] {
      outline: 2px solid;
      outline-offset: -2px;
    }
  }
`;
