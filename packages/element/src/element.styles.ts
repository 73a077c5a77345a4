import { css } from 'lit';

/** The frame, the picture and the states around it. */
export const styles = css`
  :host {
    --accent: var(--browser-stream-accent, light-dark(#2457d6, #8fb0ff));
    --on-accent: var(--browser-stream-accent-text, light-dark(#fff, #0d1630));
    --surface: var(--browser-stream-surface, light-dark(#fff, #24272e));
    --back: var(--browser-stream-background, light-dark(#eceef2, #15171b));
    --text: var(--browser-stream-text, light-dark(#1b1e24, #eceef2));
    --radius: var(--browser-stream-radius, 8px);
    --muted: color-mix(in srgb, var(--text) 72%, var(--surface));
    --line: color-mix(in srgb, var(--text) 18%, var(--surface));
    --edge: color-mix(in srgb, var(--text) 50%, var(--surface));
    --tint: color-mix(in srgb, var(--text) 8%, transparent);
    position: relative;
    display: flex;
    flex-direction: column;
    overflow: hidden;
    min-width: 0;
    background: var(--back);
    color: var(--text);
    font: var(--browser-stream-font, 14px/1.4 system-ui, sans-serif);
    text-align: start;
  }
  :host([hidden]),
  [hidden] {
    display: none;
  }
  * {
    box-sizing: border-box;
  }
  .frame {
    display: flex;
    flex: 1 1 auto;
    flex-direction: column;
    /* For a host page that makes the element a block. */
    height: 100%;
    min-height: 0;
  }
  .stage {
    --ratio: 1.7778;
    position: relative;
    display: grid;
    flex: 1 1 auto;
    place-items: center;
    width: 100%;
    min-height: 0;
    aspect-ratio: var(--ratio);
    container-type: size;
    overflow: clip;
  }
  /* A height that followed the picture would feed back into the size that is asked for. */
  .stage.resizes {
    aspect-ratio: 16 / 9;
  }
  canvas {
    width: min(100cqw, 100cqh * var(--ratio));
    height: min(100cqh, 100cqw / var(--ratio));
    outline: 0;
    user-select: none;
    -webkit-touch-callout: none;
    transition: opacity 0.2s;
  }
  .obstructed canvas {
    opacity: 0.4;
  }
  .ring {
    position: absolute;
    inset: 0;
    display: none;
    border: 2px solid var(--accent);
    /* Two tones, so that it shows on a page of any colour. */
    box-shadow: inset 0 0 0 1px var(--on-accent);
    pointer-events: none;
  }
  .ring span {
    position: absolute;
    bottom: 0;
    left: 50%;
    translate: -50%;
    padding: 2px 10px;
    border-radius: 6px 6px 0 0;
    background: var(--accent);
    color: var(--on-accent);
    font-size: 12px;
    white-space: nowrap;
    animation: brief 4s forwards;
  }
  .stage:not(.pointed) > input:focus ~ .ring {
    display: block;
  }
  /* The field that takes the page's keys takes Tab too, and would stand between the keyboard and the prompt. */
  .stage:has(.prompt [data-focus]) > input {
    visibility: hidden;
  }
  .veil {
    position: absolute;
    inset: 0;
    display: flex;
    padding: 12px;
    overflow: auto;
  }
  .status {
    pointer-events: none;
  }
  .status .card,
  .status ::slotted(*) {
    margin: auto;
    pointer-events: auto;
  }
  .status .card {
    display: grid;
    gap: 8px;
    justify-items: center;
    max-width: 380px;
    padding: 16px 22px;
    text-align: center;
  }
  .blank .status .quiet {
    border-color: transparent;
    background: none;
    box-shadow: none;
    color: var(--muted);
  }
  .status p {
    color: var(--muted);
  }
  .status svg,
  .spinner {
    width: 22px;
    height: 22px;
    color: var(--muted);
  }
  .spinner {
    border: 2px solid var(--line);
    border-top-color: var(--accent);
    border-radius: 50%;
    animation: spin 0.9s linear infinite;
  }
  .badges {
    position: absolute;
    top: 8px;
    right: 8px;
    display: flex;
    flex-wrap: wrap;
    gap: 6px;
    align-items: center;
    justify-content: end;
    z-index: 1;
    pointer-events: none;
  }
  @container (max-width: 700px) {
    .control:not(.low) ~ .badges {
      top: 42px;
    }
  }
  .badges button {
    box-shadow: 0 1px 6px #0003;
    pointer-events: auto;
  }
  .recording {
    padding: 2px 10px;
    border-radius: 99px;
    background: #c62828;
    color: #fff;
    font-size: 12px;
    font-weight: 600;
  }
  .recording::before {
    content: '● ' / '';
  }
  .keyboard {
    position: absolute;
    bottom: 10px;
    left: 10px;
    min-height: 44px;
    border-radius: 22px;
  }
  @container (max-height: 220px) {
    .veil {
      padding: 6px;
    }
    .status .card {
      gap: 4px;
      padding: 8px 12px;
      font-size: 12px;
    }
    .status svg {
      display: none;
    }
  }
  @keyframes spin {
    to {
      rotate: 1turn;
    }
  }
  @keyframes brief {
    0%,
    99% {
      visibility: visible;
    }
    to {
      visibility: hidden;
    }
  }
`;
