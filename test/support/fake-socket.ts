/** A WebSocket whose server side a test plays by hand. It runs in Node and in a browser. */
export function fakeSockets() {
  const all = [];
  class FakeSocket {
    readyState = 0;
    bufferedAmount = 0;
    sent = [];
    constructor(url) {
      this.url = new URL(url);
      all.push(this);
    }
    send(text) {
      this.sent.push(JSON.parse(text));
    }
    close() {
      this.readyState = 3;
    }
    sentOf(type) {
      return this.sent.filter((message) => message.type === type);
    }
    /** With `ext`, it answers as our daemon does. Without, as a base server. */
    open(ext, hello) {
      this.readyState = 1;
      this.onopen?.();
      const limits = { messageBytes: 2 ** 20, fileBytes: 2 ** 20 };
      if (ext)
        this.receive({
          type: 'hello',
          ext,
          role: 'control',
          viewerId: 1,
          mac: false,
          limits,
          timestamp: Date.now(),
          ...hello,
        });
      return this;
    }
    receive(message) {
      this.onmessage?.({ data: message instanceof Uint8Array ? message.buffer : JSON.stringify(message) });
    }
    cut(code = 1006, reason = '') {
      this.readyState = 3;
      this.onclose?.({ code, reason });
    }
  }
  return { WebSocket: FakeSocket, all, last: () => all.at(-1) };
}

export const metadata = (deviceWidth, deviceHeight, more) => ({
  deviceWidth,
  deviceHeight,
  pageScaleFactor: 1,
  offsetTop: 0,
  scrollOffsetX: 0,
  scrollOffsetY: 0,
  timestamp: Date.now(),
  ...more,
});
