// The only script that runs in the page's own world. It wraps the calls whose questions nothing else can see.
import { eventsOf, type Need, type Verdict } from './request-channel.js';

type Method = (...args: unknown[]) => unknown;
type Options = Record<string, unknown> | undefined;
type Wrapper = (call: (args?: unknown[]) => unknown, args: unknown[]) => unknown;
/** Where a method is, what a call of it needs, and the name of the error by which a browser says no. */
type Rule = [path: string, need: Need | ((options: Options) => Need | undefined), error?: string];

// A daemon that has died gives no verdict, and the page must not wait for it.
const VERDICT_WAIT_MS = 3000;
const REPEAT_MS = 50;

function credentialNeed(options: Options): Need | undefined {
  // A conditional request only offers to fill a field, and opens nothing.
  if (options?.publicKey) return options.mediation === 'conditional' ? undefined : 'passkey';
  return options?.digital ? 'passkey' : undefined;
}

const RULES: Rule[] = [
  ['CredentialsContainer.prototype.get', credentialNeed],
  ['CredentialsContainer.prototype.create', credentialNeed],
  ['MediaDevices.prototype.getUserMedia', (options) => (options?.video ? 'camera' : 'microphone')],
  ['MediaDevices.prototype.getDisplayMedia', 'screen'],
  ['Clipboard.prototype.read', 'clipboard-read'],
  ['Clipboard.prototype.readText', 'clipboard-read'],
  ['Navigator.prototype.requestMIDIAccess', 'midi'],
  ['Navigator.prototype.share', 'share', 'AbortError'],
  ['Document.prototype.requestStorageAccess', 'storage-access'],
  ['window.queryLocalFonts', 'local-fonts'],
  ['window.getScreenDetails', 'window-management'],
  ['PaymentRequest.prototype.show', 'payment', 'AbortError'],
  ['EyeDropper.prototype.open', 'screen', 'AbortError'],
  ['USB.prototype.requestDevice', 'device', 'NotFoundError'],
  ['HID.prototype.requestDevice', 'device', 'NotFoundError'],
  ['Bluetooth.prototype.requestDevice', 'device', 'NotFoundError'],
  ['Serial.prototype.requestPort', 'device', 'NotFoundError'],
];

/**
 * Wraps the methods, until the isolated world says to put them back. `isEarly` says that this may run before the daemon
 * has reached the document, as in a new tab, so that a call has to wait to be heard.
 */
export function install(channel: string, isEarly = false): void {
  const events = eventsOf(channel);
  // They are taken now, since the page may replace them later.
  const [dispatch, listen, later] = [
    dispatchEvent.bind(window),
    addEventListener.bind(window),
    setTimeout.bind(window),
  ];
  const Message = CustomEvent;
  let count = 0;

  /** Returns whether the isolated world heard it. */
  const send = (detail: string): boolean => !dispatch(new Message(events.request, { detail, cancelable: true }));

  /** Undefined if nobody is listening, in which case the call is the browser's. */
  function ask(need: Need): Promise<Verdict> | undefined {
    const id = ++count;
    const isHeard = send(`${need} ${id}`);
    if (!isHeard && !isEarly) return undefined;
    return new Promise((resolve) => {
      const repeat = (left: number): void =>
        void (left && later(() => send(`${need} ${id}`) || repeat(left - 1), REPEAT_MS));
      if (!isHeard) repeat(VERDICT_WAIT_MS / REPEAT_MS);
      listen(events.verdict(id), (event) => resolve((event as CustomEvent<Verdict>).detail), { once: true });
      later(() => resolve('allow'), VERDICT_WAIT_MS);
    });
  }

  function wrap(path: string, wrapper: Wrapper): void {
    const steps = path.split('.');
    const name = steps.pop()!;
    const owner = steps.reduce<Options>((object, step) => object?.[step] as Options, window as never);
    const original = owner?.[name] as Method;
    if (!owner || typeof original !== 'function') return;
    // A proxy keeps the method's name and length, and still prints as native code.
    const proxy = new Proxy(original, {
      apply: (target, self, given: unknown[]) => wrapper((args = given) => Reflect.apply(target, self, args), given),
    });
    owner[name] = proxy;
    listen(events.release, () => owner[name] === proxy && (owner[name] = original), { once: true });
  }

  function decide(need: Need | undefined, call: () => unknown, refuse: () => unknown): unknown {
    const asked = need && ask(need);
    if (!asked) return call();
    return asked.then(async (verdict) => {
      if (verdict === 'refuse') return refuse();
      if (verdict === 'allow') return call();
      try {
        const result = await call();
        const isDenied = need !== 'clipboard-read' && (result === 'denied' || result === 'default');
        if (isDenied) send(need);
        return result;
      } catch (error) {
        send(need);
        throw error;
      }
    });
  }

  for (const [path, need, error = 'NotAllowedError'] of RULES) {
    const refuse = (): Promise<never> => Promise.reject(new DOMException('The request was refused.', error));
    wrap(path, (call, [options]) => decide(typeof need === 'string' ? need : need(options as Options), call, refuse));
  }
  wrap('IdleDetector.requestPermission', (call) => decide('idle-detection', call, () => 'denied'));
  wrap('Notification.requestPermission', (call, [callback]) =>
    decide('notifications', call, () => {
      if (typeof callback === 'function') later(() => callback('denied'));
      return 'denied';
    }),
  );
  wrap('window.print', (call) => (send('print') ? undefined : call()));

  // These cannot wait for a verdict, since `watchPosition` returns its id at once. Their question blocks no input.
  const locate: Wrapper = (call, [onPosition, onError, ...rest]) => {
    if (typeof onPosition !== 'function') return call();
    let isDenied = false;
    const fail = (error: Partial<GeolocationPositionError>): void => {
      if (isDenied) return;
      isDenied = error.code === 1;
      if (isDenied) send('geolocation');
      if (typeof onError === 'function') onError(error);
    };
    const denial = { code: 1, message: 'User denied Geolocation', PERMISSION_DENIED: 1 } as const;
    ask('geolocation')
      ?.then((verdict) => verdict === 'refuse' && fail(denial))
      .catch(reportError);
    return call([onPosition, fail, ...rest]);
  };
  wrap('Geolocation.prototype.getCurrentPosition', locate);
  wrap('Geolocation.prototype.watchPosition', locate);
}
