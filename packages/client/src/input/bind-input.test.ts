import { expect } from 'chai';
import { fakeSockets } from '../../../../test/support/fake-socket.ts';
import { frameOf, until } from '../../../../test/support/in-browser.ts';
import { bindInput, CanvasRenderer, StreamClient } from '../index.js';

describe('bindInput', () => {
  let box, canvas, client, socket, unbind;
  async function start(css, more, ext) {
    box = document.body.appendChild(document.createElement('div'));
    canvas = box.appendChild(document.createElement('canvas'));
    canvas.style.cssText = `position:fixed;left:0;top:0;${css}`;
    const sockets = fakeSockets();
    client = new StreamClient('ws://127.0.0.1:1', { ...sockets, renderer: new CanvasRenderer(canvas) });
    unbind = bindInput(canvas, client);
    socket = sockets.last().open(ext);
    socket.receive(frameOf(1, 'red', 200, 100, more));
    await until(() => client.frame);
    socket.sent.length = 0;
  }
  afterEach(() => (unbind(), client.close(), box.remove()));
  const fire = (Type, type, init, target = canvas) =>
    target.dispatchEvent(new Type(type, { bubbles: true, cancelable: true, ...init }));
  const press = (clientX, clientY) => fire(MouseEvent, 'mousedown', { clientX, clientY });
  const key = (init) => fire(KeyboardEvent, 'keydown', init, canvas.nextSibling);
  const points = () => socket.sent.map(({ x, y }) => [x, y]);

  it('ignores the bars beside a letterboxed picture', async () => {
    await start('width:250px;height:100px;object-fit:contain');
    press(10, 50);
    press(25, 50);
    expect(points()).to.eql([[0, 50]]);
  });

  it('allows for borders, padding and a transform', async () => {
    await start('width:200px;height:100px;border:4px solid;padding:6px;scale:2;transform-origin:0 0');
    press(120, 60);
    expect(points()).to.eql([[50, 20]]);
  });

  it('uses one scale for both axes, with the page scale', async () => {
    await start('', { deviceWidth: 400, deviceHeight: 333, pageScaleFactor: 0.5 });
    press(10, 10);
    expect(points()).to.eql([[40, 40]]);
  });

  it('coalesces moves, and lets no press pass one', async () => {
    await start('');
    for (let x = 1; x <= 150; x++) fire(PointerEvent, 'pointermove', { clientX: x, clientY: 1 });
    press(150, 1);
    expect(socket.sent.map(({ eventType, x, button }) => [eventType, x, button])).to.eql([
      ['mouseMoved', 1, 'none'],
      ['mouseMoved', 150, 'none'],
      ['mousePressed', 150, 'left'],
    ]);
  });

  it('sends a paste to a base server one code point at a time', async () => {
    await start('');
    const clipboardData = new DataTransfer();
    clipboardData.setData('text/plain', 'é😀\r\nx');
    fire(ClipboardEvent, 'paste', { clipboardData }, canvas.nextSibling);
    expect(socket.sent.map(({ text }) => text)).to.eql(['é', '😀', '\r', 'x']);
  });

  it("turns a Mac's caret chords into the keys that do the same", async () => {
    await start('');
    key({ key: 'ArrowLeft', code: 'ArrowLeft', metaKey: true, shiftKey: true });
    expect(socket.sent.map(({ eventType, key, modifiers }) => [eventType, key, modifiers])).to.eql([
      ['rawKeyDown', 'Home', 8],
      ['keyUp', 'Home', 8],
    ]);
  });

  it('takes only a keyword as the cursor', async () => {
    await start('', {}, ['cursor.1']);
    socket.receive({ type: 'cursor', cursor: 'text' });
    expect(canvas.style.cursor).to.equal('text');
    socket.receive({ type: 'cursor', cursor: 'url(/spy), auto' });
    expect(canvas.style.cursor).to.equal('');
  });

  it('lets go of what is held, and leaves nothing behind, when unbound', async () => {
    await start('');
    press(5, 5);
    key({ key: 'Shift', code: 'ShiftLeft', shiftKey: true });
    unbind();
    press(6, 6);
    expect(socket.sent.map(({ eventType }) => eventType)).to.eql([
      'mousePressed',
      'rawKeyDown',
      'mouseReleased',
      'keyUp',
    ]);
    expect([box.children.length, canvas.hasAttribute('tabindex')]).to.eql([1, false]);
  });
});
