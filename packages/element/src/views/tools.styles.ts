import { css } from 'lit';

/** The find bar, the context menu, tooltips and suggestions. */
export const toolStyles = css`
  .find {
    position: absolute;
    top: 6px;
    inset-inline-end: 16px;
    z-index: 2;
    display: flex;
    align-items: center;
    width: min(340px, 100% - 24px);
    padding: 4px;
  }
  .find input {
    flex: 1;
    min-width: 0;
  }
  .find small {
    padding: 0 8px;
  }
  .menu {
    z-index: 2;
    display: grid;
    padding: 4px;
    outline: 0;
  }
  .menu button {
    justify-content: start;
    border: 0;
    font-weight: 400;
    white-space: nowrap;
  }
  .menu :disabled {
    opacity: 0.45;
  }
  .tooltip {
    width: max-content;
    max-width: min(400px, 100%);
    padding: 2px 8px;
    border-radius: 4px;
    font-size: 12px;
    white-space: pre-line;
    pointer-events: none;
  }
  .suggestions i {
    font-size: 12px;
  }
`;
