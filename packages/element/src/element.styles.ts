import { css } from 'lit';

/** The frame, the picture and the states around it. */
export const styles = css`
  :host {
    --_bs-accent: var(--browser-stream-accent, light-dark(#2457d6, #8fb0ff));
    --_bs-on-accent: var(--browser-stream-accent-text, light-dark(#fff, #0d1630));
    --_bs-surface: var(--browser-stream-surface, light-dark(#fff, #24272e));
    --_bs-back: var(--browser-stream-background, light-dark(#eceef2, #15171b));
    --_bs-text: var(--browser-stream-text, light-dark(#1b1e24, #eceef2));
    --_bs-radius: var(--browser-stream-radius, 8px);
    --_bs-muted: color-mix(in srgb, var(--_bs-text) 72%, var(--_bs-surface));
    --_bs-line: color-mix(in srgb, var(--_bs-text) 18%, var(--_bs-surface));
    --_bs-edge: color-mix(in srgb, var(--_bs-text) 50%, var(--_bs-surface));
    --_bs-tint: color-mix(in srgb, var(--_bs-text) 8%, transparent);
    position: relative;
    display: flex;
    flex-direction: column;
    overflow: hidden;
    min-width: 0;
    background: var(--_bs-back);
    color: var(--_bs-text);
    font:
      14px/1.4 system-ui,
      sans-serif;
  }
  :host([hidden]),
  [hidden] {
    display: none;
  }
  * {
    box-sizing: border-box;
  }
  .frame {
    --_bs-shape: 1.7778;
    --_bs-natural: 1280px;
    display: flex;
    flex: 1 1 auto;
    flex-direction: column;
    /* For a host page that makes the element a block. */
    height: 100%;
    min-height: 0;
    /* Where the host sizes the element by its content, the picture counts and the bars do not. */
    container: frame / inline-size;
    contain-intrinsic-inline-size: min(var(--_bs-natural), 100vw);
    /* The property may be a shorthand or a list of families. Each is invalid in one of two places, which then inherits. */
    font: var(--browser-stream-font);
    /* These would be inherited from the host page. */
    letter-spacing: normal;
    word-spacing: normal;
    word-break: normal;
    white-space: normal;
    text-align: start;
    text-indent: 0;
    text-shadow: none;
    text-transform: none;
    writing-mode: horizontal-tb;
    cursor: auto;
  }
  .frame > * {
    font-family: var(--browser-stream-font);
  }
  /* A box that followed the picture would feed back into the size that is asked for. */
  .frame.resizes {
    contain-intrinsic-inline-size: min(1280px, 100vw);
  }
  .resizes .stage {
    aspect-ratio: 16 / 9;
  }
  .stage {
    --_bs-ratio: 1.7778;
    position: relative;
    display: grid;
    flex: 1 1 auto;
    place-items: center;
    width: 100%;
    min-height: 0;
    aspect-ratio: var(--_bs-shape);
    container-type: size;
    overflow: clip;
    /* A pinch zooms the picture, and not the host page. */
    touch-action: pan-x pan-y;
  }
  .zoomed {
    touch-action: none;
  }
  canvas,
  .agent {
    translate: var(--_bs-pan);
    scale: var(--_bs-zoom);
    direction: ltr;
  }
  canvas {
    width: min(100cqw, 100cqh * var(--_bs-ratio));
    height: min(100cqh, 100cqw / var(--_bs-ratio));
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
    border: 2px solid var(--_bs-accent);
    /* Two tones, so that it shows on a page of any colour. */
    box-shadow: inset 0 0 0 1px var(--_bs-on-accent);
    pointer-events: none;
  }
  .ring span {
    position: absolute;
    bottom: 0;
    left: 50%;
    translate: -50%;
    padding: 2px 10px;
    border-radius: 6px 6px 0 0;
    background: var(--_bs-accent);
    color: var(--_bs-on-accent);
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
    align-items: safe center;
    justify-content: center;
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
    color: var(--_bs-muted);
  }
  .status p {
    color: var(--_bs-muted);
  }
  .status svg,
  .spinner {
    width: 22px;
    height: 22px;
    color: var(--_bs-muted);
  }
  .spinner {
    border: 2px solid var(--_bs-line);
    border-top-color: var(--_bs-accent);
    border-radius: 50%;
    animation: spin 0.9s linear infinite;
  }
  .badges {
    position: absolute;
    top: 8px;
    inset-inline-end: 8px;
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
  .badge {
    padding: 2px 10px;
    border: 1px solid var(--_bs-line);
    border-radius: 99px;
    background: var(--_bs-surface);
    color: var(--_bs-muted);
    font-size: 12px;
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
