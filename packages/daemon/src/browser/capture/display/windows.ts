// eslint-disable-next-line no-restricted-imports -- this is the X server's own socket, and no viewer's
import { connect } from 'node:net';
import { promisify } from 'node:util';
import x11, { type Display, type Extensions, type XEvent } from 'x11';
import { Emitter } from '../../../emitter.js';
import type { Log } from '../../../log/log.js';
import { COOKIE_KIND, type Xvfb } from './xvfb.js';

const MANUAL_REDIRECT = 1;
const UNREDIRECT_WINDOW = 3;
const EVERY_RECTANGLE = 0;
const CLIENT_MESSAGE = 33;

interface Tools extends Extensions {
  protocolsAtom: number;
  deleteAtom: number;
}

/**
 * Stands in for a window manager. Every window is drawn off screen except the browser's oldest, so no menu, bubble or
 * popup ever covers that one. No input is ever sent through X.
 */
export class Windows extends Emitter<{ painted: [pixels: number]; replaced: [] }> {
  /** The browser's windows that are not menus, oldest first. */
  #open: number[] = [];
  /** The part of a window's id that says which client made it. */
  #browserClient?: number;

  /** `parkAt` is a row below the window, where the X pointer hovers over nothing. */
  static async manage(xvfb: Xvfb, parkAt: number, log: Log): Promise<Windows> {
    const socket = connect(`/tmp/.X11-unix/X${xvfb.number}`);
    const auth = { name: COOKIE_KIND, data: xvfb.cookie.toString('latin1') };
    const display = await new Promise<Display>((resolve, reject) => {
      const options = { display: `:${xvfb.number}`, stream: socket, auth };
      x11.createClient(options, (error, connected) => (error ? reject(error) : resolve(connected))).on('error', reject);
    });
    const { client } = display;
    // A window may be gone by the time that a request about it arrives.
    client.on('error', (error) => log.debug('The display refused a request', { error }));
    const extension = <Name extends keyof Extensions>(name: Name): Promise<Extensions[Name]> =>
      promisify(client.require<Name>).call(client, name);
    const atom = (name: string): Promise<number> => promisify(client.InternAtom).call(client, false, name);
    const [composite, damage] = [await extension('composite'), await extension('damage')];
    const { root } = display.screen[0];
    client.ChangeWindowAttributes(root, { eventMask: x11.eventMask.SubstructureNotify });
    composite.RedirectSubwindows(root, MANUAL_REDIRECT);
    client.WarpPointer(0, root, 0, 0, 0, 0, 0, parkAt);
    // Their answers also show that the requests above have been carried out.
    const [protocolsAtom, deleteAtom] = await Promise.all([atom('WM_PROTOCOLS'), atom('WM_DELETE_WINDOW')]);
    return new Windows(display, { composite, damage, protocolsAtom, deleteAtom }, log);
  }

  private constructor(
    private readonly display: Display,
    private readonly tools: Tools,
    log: Log,
  ) {
    super(log);
    display.client.on(
      'event',
      log.guard('following the display', (event: XEvent) => this.#handle(event)),
    );
  }

  #handle({ name, wid, overrideRedirect, area }: XEvent): void {
    if (area) return this.emit('painted', area.w * area.h);
    const [shown] = this.#open;
    if (name === 'DestroyNotify') this.#open = this.#open.filter((window) => window !== wid);
    if (name === 'MapNotify' && !overrideRedirect && !this.#open.includes(wid)) {
      const maker = wid & ~this.display.resource_mask;
      if (maker === (this.#browserClient ??= maker)) this.#open.push(wid);
      // The toolkit has a connection of its own. Its file dialog would block the browser, with nobody to answer it.
      else this.#askToClose(wid);
    }
    if (this.#open[0] !== shown && this.#open[0]) this.#show(this.#open[0]);
  }

  #show(window: number): void {
    const { client } = this.display;
    // The package's own version of this request leaves out its last field.
    const request = Buffer.from([this.tools.composite.majorOpcode, UNREDIRECT_WINDOW, 3, 0, 0, 0, 0, 0, 0, 0, 0, 0]);
    request.writeUInt32LE(window, 4);
    request[8] = MANUAL_REDIRECT;
    client.seq_num++;
    client.pack_stream.put(request);
    client.pack_stream.submit();
    this.tools.damage.Create(client.AllocID(), window, EVERY_RECTANGLE);
    this.emit('replaced');
  }

  #askToClose(window: number): void {
    const event = Buffer.alloc(32);
    event.set([CLIENT_MESSAGE, 32]);
    [window, this.tools.protocolsAtom, this.tools.deleteAtom].forEach((word, at) =>
      event.writeUInt32LE(word, 4 + 4 * at),
    );
    this.display.client.SendEvent(window, 0, 0, event);
    this.log.info('A system dialog was closed, since nobody can see it');
  }
}
