import { css } from 'lit';

/** Who holds control, the request for help, and the agent's pointer and captions. */
export const turnStyles = css`
  .control {
    display: flex;
    flex: 0 1 auto;
    gap: 6px;
    align-items: center;
    min-width: 0;
    font-size: 12px;
  }
  .row .control {
    margin-inline-start: auto;
    padding-inline-start: 4px;
  }
  .row .follow ~ .control {
    margin-inline-start: 0;
  }
  .stage > .control {
    position: absolute;
    top: 0;
    left: 50%;
    width: max-content;
    max-width: 100%;
    padding: 3px 4px 4px;
    border-radius: 0 0 17px 17px;
    background: var(--_bs-surface);
    box-shadow: 0 1px 4px #0005;
    translate: -50%;
    z-index: 1;
  }
  .stage > .low {
    top: auto;
    bottom: 0;
    border-radius: 17px 17px 0 0;
  }
  .control .icon {
    width: 24px;
    min-height: 28px;
    margin-inline-start: -4px;
  }
  .who,
  .handoff small {
    overflow: hidden;
    text-overflow: ellipsis;
    white-space: nowrap;
  }
  .who {
    padding-inline-start: 6px;
  }
  .who:empty {
    margin-inline: -6px;
  }
  .take {
    min-width: 84px;
  }
  .held::after {
    content: '';
    position: absolute;
    inset: 0;
    border: 2px solid var(--_bs-accent);
    pointer-events: none;
  }
  .people {
    display: flex;
    flex: none;
    align-self: center;
    padding-inline-start: 4px;
  }
  .people span {
    min-width: 24px;
    margin-inline-start: -4px;
    padding: 0 3px;
    border: 1px solid var(--_bs-edge);
    border-radius: 12px;
    background: var(--_bs-surface);
    font-size: 11px;
    line-height: 22px;
    text-align: center;
  }
  .people .holder {
    border-color: transparent;
    background: var(--_bs-accent);
    color: var(--_bs-on-accent);
  }

  .handoff {
    display: flex;
    flex-wrap: wrap;
    gap: 8px 16px;
    align-items: center;
    padding: 8px 12px;
    border-bottom: 1px solid var(--_bs-line);
    background: color-mix(in srgb, var(--_bs-accent) 12%, var(--_bs-surface));
  }
  .handoff .grow {
    flex-basis: 200px;
  }
  .handoff .pill {
    min-width: 100px;
    min-height: 32px;
    border-radius: calc(var(--_bs-radius) * 0.75);
    font-size: inherit;
  }
  .instructions {
    display: block;
    max-height: 5.6em;
    overflow: auto;
    font-weight: 600;
    white-space: pre-wrap;
  }

  .agent {
    position: absolute;
    inset: 0;
    width: min(100cqw, 100cqh * var(--_bs-ratio));
    height: min(100cqh, 100cqw / var(--_bs-ratio));
    margin: auto;
    overflow: clip;
    pointer-events: none;
  }
  .agent svg {
    position: absolute;
    width: 22px;
    height: 22px;
    margin: -1px;
    fill: #7c3aed;
    stroke: #fff;
    stroke-width: 1;
    scale: calc(1 / var(--_bs-zoom, 1));
    transform-origin: 0 0;
    filter: drop-shadow(0 1px 2px #0008);
    transition:
      left 0.15s,
      top 0.15s;
  }
  .ripple {
    position: absolute;
    width: 36px;
    height: 36px;
    margin: -18px;
    border: 3px solid #7c3aed;
    border-radius: 50%;
    animation: ripple 0.7s forwards;
  }
  .captions {
    position: absolute;
    inset: auto 8px 8px;
    display: grid;
    gap: 4px;
    justify-items: center;
    pointer-events: none;
  }
  .caption {
    display: block;
    max-width: min(60ch, 100cqw - 16px);
    max-height: 40cqh;
    padding: 4px 12px;
    overflow: hidden;
    border-radius: 14px;
    background: #1b1e24;
    box-shadow: 0 0 0 1px #fff6;
    color: #fff;
    overflow-wrap: anywhere;
  }
  .caption.brief {
    font-size: 12px;
  }
  @container (max-width: 260px) {
    .stage > .control {
      display: none;
    }
  }
  @keyframes ripple {
    from {
      scale: 0.3;
    }
    to {
      opacity: 0;
    }
  }
  @media (prefers-reduced-motion: reduce) {
    .agent svg {
      transition: none;
    }
    .ripple {
      animation-name: brief;
    }
  }
`;
