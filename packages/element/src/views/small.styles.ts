import { css } from 'lit';

/** For a finger, and for an element that is narrow or short. */
export const smallStyles = css`
  .touch-bar {
    position: absolute;
    inset: auto 0 var(--_bs-covered, 0);
    display: flex;
    gap: 4px;
    padding: 4px;
    overflow-x: auto;
    border-top: 1px solid var(--_bs-line);
    background: var(--_bs-surface);
  }
  .touch-bar button {
    min-width: 44px;
    min-height: 40px;
    padding: 0 10px;
  }
  .touch-bar ~ .tray,
  .stage:has(.touch-bar) .captions {
    bottom: calc(var(--_bs-covered, 0px) + 50px);
  }
  .sheet {
    z-index: 2;
    background: #0006;
  }
  /* At the top, where a phone's keyboard does not reach. */
  .sheet .dialog {
    margin-top: 0;
  }
  .frame .icon.audible {
    background: var(--_bs-accent);
    color: var(--_bs-on-accent);
  }
  .badges .icon {
    border-radius: 50%;
    background: var(--_bs-surface);
  }

  .timeline.row {
    position: relative;
    gap: 8px;
    padding: 0 8px;
    background: var(--_bs-surface);
    font-size: 12px;
  }
  .timeline input {
    flex: 1;
    min-width: 0;
    padding: 0;
    accent-color: var(--_bs-accent);
  }
  .timeline.past {
    background: #fc6;
    color: #000;
    color-scheme: light;
  }
  /* Above the bar, since a slider that changed its length would slip from under a drag. */
  .timeline p {
    position: absolute;
    bottom: 100%;
    padding: 0 8px;
    background: #fc6;
  }
  .stage.past::after {
    content: '';
    position: absolute;
    inset: 0;
    border: 4px solid #fc6;
  }
  /* These belong to the present. */
  .stage.past > :not(canvas, .status),
  .gap canvas {
    visibility: hidden;
  }

  @container frame (max-width: 480px) {
    /* The tabs give way first, since a button's label may be long. */
    .row ul {
      flex-shrink: 1000;
    }
    .row:not(:has(.follow)) ul {
      min-width: 34%;
    }
    .row .who {
      line-height: 1.15;
      white-space: normal;
    }
    .row .control:has(.who:not(:empty)) .people {
      display: none;
    }
    .handoff {
      gap: 4px 8px;
      padding: 6px 8px;
    }
    .actions button {
      min-width: 0;
    }
  }
  @container frame (max-width: 260px) {
    .toolbar,
    .timeline.row:not(.past),
    .captions {
      display: none;
    }
  }

  .short .toolbar .row {
    min-height: 0;
    padding: 2px 4px;
  }
  .short .row:not(.address) :is(ul:has(li:only-child), .icon),
  .short.asked .toolbar,
  .short [aria-pressed='false']:not(.audible),
  .short .people {
    display: none;
  }
  .short .toolbar {
    display: flex;
    flex-direction: row-reverse;
    background: var(--_bs-surface);
  }
  .short .toolbar .row:not(.address) {
    max-width: 50%;
  }
  .short .address {
    flex: 1;
    min-width: 0;
  }
  .short .handoff {
    flex-wrap: nowrap;
    padding: 3px 6px;
    font-size: 12px;
  }
  .short .handoff .grow {
    flex-basis: 0;
  }
  .short .handoff small {
    font-size: 11px;
    line-height: 1.2;
  }
  .short .instructions {
    max-height: 2.6em;
    line-height: 1.3;
  }
  .short .actions {
    flex-wrap: nowrap;
    gap: 4px;
  }
  .short :is(button, input, .tab .title) {
    min-height: 26px;
  }
  .short :is(.actions button, .handoff .pill) {
    min-width: 0;
    min-height: 26px;
    padding: 0 8px;
  }
  .short .icon {
    width: 26px;
  }

  /* A dialog keeps its buttons in sight, and its text scrolls. */
  @container (max-height: 220px) {
    .veil .dialog {
      display: flex;
      max-height: 100%;
      padding: 6px 8px;
      font-size: 12px;
    }
    .veil .dialog form {
      display: flex;
      flex: 1;
      flex-direction: column;
      gap: 3px;
      min-width: 0;
      overflow: auto;
    }
    .dialog p {
      min-height: 1.4em;
    }
    .dialog .actions {
      position: sticky;
      bottom: 0;
      width: 100%;
      background: var(--_bs-surface);
    }
    .stage:has(.prompt.veil) > .control {
      display: none;
    }
  }

  /* A phone on its side has width to spare, and no height. */
  @media (max-height: 500px) and (min-width: 640px) and (pointer: coarse) {
    .toolbar {
      display: flex;
    }
    .toolbar .row {
      flex: 1;
      min-width: 0;
    }
    .handoff {
      padding-block: 2px;
    }
  }
`;
