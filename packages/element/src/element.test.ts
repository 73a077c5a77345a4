import { expect } from 'chai';
import { fakeSockets } from '../../../test/support/fake-socket.ts';
import { frameOf, pixelAt, until } from '../../../test/support/in-browser.ts';
import './index.js';

describe('<browser-stream>', () => {
  const { WebSocket, fetch } = window;
  let sockets, element;
  const find = (selector) => element.shadowRoot.querySelector(selector);
  const next = (type) => new Promise((resolve) => element.addEventListener(type, resolve, { once: true }));
  async function mount(attributes = 'src="ws://127.0.0.1:1"') {
    document.body.insertAdjacentHTML(
      'afterbegin',
      `<browser-stream style="width:250px;height:100px" ${attributes}></browser-stream>`,
    );
    element = document.body.firstChild;
    await element.updateComplete;
    return sockets.last();
  }
  async function live(attributes, ext) {
    const socket = (await mount(attributes)).open(ext);
    socket.receive(frameOf(1, 'red'));
    await next('stream-frame');
    await element.updateComplete;
    return socket;
  }
  beforeEach(() => {
    window.WebSocket = (sockets = fakeSockets()).WebSocket;
    window.fetch = () => Promise.reject(new TypeError('down'));
  });
  afterEach(async () => {
    element.remove();
    await element.updateComplete;
    Object.assign(window, { WebSocket, fetch });
  });

  it('is idle without a src', async () => {
    await mount('');
    expect([element.getAttribute('state'), element.client, sockets.all.length]).to.eql(['idle', undefined, 0]);
  });

  it('shows only the picture, centred and whole', async () => {
    await live();
    const [outer, inner] = [element, find('canvas[part=screen]')].map((node) => node.getBoundingClientRect());
    expect([inner.x - outer.x, inner.width, inner.height]).to.eql([25, 200, 100]);
    expect([element.getAttribute('state'), find('button'), find('.veil')]).to.eql(['live', null, null]);
  });

  for (const css of ['display:block', 'height:auto;max-height:100px']) {
    it(`keeps the picture whole with ${css}`, async () => {
      await live();
      element.style.cssText += css;
      const [outer, inner] = [element, find('canvas')].map((node) => node.getBoundingClientRect());
      expect([outer.height, inner.y - outer.y, inner.height]).to.eql([100, 0, 100]);
    });
  }

  it('lets attributes beat the settings in src, and changes them without reconnecting', async () => {
    const socket = await live('src="ws://127.0.0.1:1/?maxFps=3&pacing=push" max-fps=" 12 " token="abc"');
    expect(Object.fromEntries(socket.url.searchParams)).to.include({ maxFps: '12', pacing: 'push', token: 'abc' });
    element.removeAttribute('max-fps');
    element.setAttribute('pacing', 'ACK');
    await element.updateComplete;
    expect([socket.sentOf('config'), sockets.all.length]).to.eql([[{ type: 'config', pacing: 'ack', maxFps: 3 }], 1]);
  });

  it('keeps the last picture, dimmed, while it reconnects', async () => {
    (await live()).cut(1001, 'Going down.');
    await until(() => getComputedStyle(find('canvas')).opacity === '0.4');
    expect([element.state, pixelAt(find('canvas'), 5, 5)]).to.eql(['reconnecting', [255, 0, 0]]);
    expect(find('[role=status]').textContent).to.include('Going down.');
  });

  it('says what is wrong with a src that cannot be used', async () => {
    await mount('src="ftp://x"');
    await until(() => find('[role=status]').textContent.includes('is not a stream address'));
    expect(element.state).to.equal('closed');
  });

  for (const [name, css] of [
    ['hidden', 'display:none'],
    ['off screen', 'margin-top:5000px'],
  ]) {
    it(`takes no frames while ${name}`, async () => {
      const socket = await live(undefined, ['view.1']);
      const shown = element.style.cssText;
      element.style.cssText += css;
      await until(() => socket.sentOf('view').at(-1).paused);
      socket.receive(frameOf(2, 'blue'));
      await new Promise(requestAnimationFrame);
      expect(socket.sentOf('ack')).to.have.length(1);
      element.style.cssText = shown;
      await next('stream-frame');
      expect(pixelAt(find('canvas'), 5, 5)).to.eql([0, 0, 255]);
    });
  }

  it('keeps its connection when moved, frees it when removed, and comes back', async () => {
    const socket = await live();
    document.body.append(element);
    await element.updateComplete;
    expect([socket.readyState, sockets.all.length]).to.eql([1, 1]);
    element.remove();
    await element.updateComplete;
    expect([socket.readyState, element.client, find('canvas').width, find('input')]).to.eql([3, undefined, 0, null]);
    document.body.prepend(element);
    await until(() => sockets.all.length === 2);
  });

  it('sends no input while view-only', async () => {
    const socket = await live('src="ws://127.0.0.1:1" view-only');
    const { x, y } = find('canvas').getBoundingClientRect();
    const press = () => find('canvas').dispatchEvent(new MouseEvent('mousedown', { clientX: x + 9, clientY: y + 9 }));
    press();
    element.viewOnly = false;
    await element.updateComplete;
    press();
    expect(socket.sentOf('input_mouse')).to.have.length(1);
  });

  it('passes on page events, and never shows a command', async () => {
    const socket = await live();
    const heard = next('stream-console');
    socket.receive({ type: 'command', action: 'fill', params: { value: 'hunter2' } });
    socket.receive({ type: 'console', level: 'log', text: 'hi' });
    expect((await heard).detail.text).to.equal('hi');
    expect(element.shadowRoot.innerHTML).not.to.include('hunter2');
  });

  it('leaves a prompt to a host that cancels its event', async () => {
    const socket = await live(undefined, ['prompts.1']);
    let detail;
    element.addEventListener('stream-prompt', (event) => (event.preventDefault(), ({ detail } = event)));
    socket.receive({
      type: 'prompt',
      prompt: { kind: 'dialog', id: 4, dialogType: 'prompt', origin: 'o', message: 'm', value: '' },
    });
    await element.updateComplete;
    detail.accept({ value: 'x' });
    socket.receive({ type: 'prompt', prompt: null });
    expect([find('.prompt'), detail.signal.aborted]).to.eql([null, true]);
    expect(socket.sentOf('prompt_answer')).to.eql([{ type: 'prompt_answer', id: 4, accept: true, value: 'x' }]);
  });
});
