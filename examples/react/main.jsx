import { BrowserStream } from '@browser-stream/element/react';
import { StrictMode, useState } from 'react';
import { createRoot } from 'react-dom/client';

function Viewer({ src }) {
  const [state, setState] = useState('idle');
  const [viewOnly, setViewOnly] = useState(false);
  const [lastLine, setLastLine] = useState('nothing yet');

  return (
    <>
      <h1>React</h1>
      <p>
        The stream is {state}.{' '}
        <label>
          <input type="checkbox" checked={viewOnly} onChange={({ target }) => setViewOnly(target.checked)} /> View only
        </label>
      </p>
      <BrowserStream
        src={src}
        controls
        viewOnly={viewOnly}
        onStreamState={({ detail }) => setState(detail.state)}
        onStreamConsole={({ detail }) => setLastLine(detail.text)}
      />
      <p>
        The page last logged: <samp>{lastLine}</samp>
      </p>
    </>
  );
}

createRoot(document.querySelector('main')).render(
  <StrictMode>
    <Viewer src={new URLSearchParams(location.search).get('src')} />
  </StrictMode>,
);
