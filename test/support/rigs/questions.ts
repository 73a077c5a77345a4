import { expect } from 'vitest';

export const ASKABLE = 'ext=navigation.1,notices.1,prompts.1,prompts.2,tabs.1';

/** A body whose button, at 10,10, runs `script` and keeps what came of it. A button at 10,110 counts its clicks. */
export const trying = (script, more = '') => `
  <button id="try" style="position: fixed; inset: 0; width: 80px; height: 40px">Try</button>
  <button style="position: fixed; inset: 100px 0; width: 80px; height: 40px" onclick="clicks++">Count</button>
  <div style="position: fixed; top: 160px">${more}</div>
  <script>
    var clicks = 0, outcome;
    const add = (tag, fields) => document.body.appendChild(Object.assign(document.createElement(tag), fields));
    document.querySelector('#try').onclick = () =>
      (async () => ${script})().then((value) => (outcome = String(value)), (error) => (outcome = error.name ?? error.code));
  </script>`;

const CHALLENGE = 'challenge: new Uint8Array(16)';
export const GET_PASSKEY = `navigator.credentials.get({ publicKey: { ${CHALLENGE} } })`;
export const OFFER_PASSKEY = `navigator.credentials.get({ mediation: 'conditional', publicKey: { ${CHALLENGE} } })`;
export const CREATE_PASSKEY = `navigator.credentials.create({ publicKey: { ${CHALLENGE}, rp: { name: 'Site' },
  user: { id: new Uint8Array(4), name: 'ada', displayName: 'Ada' }, pubKeyCredParams: [{ type: 'public-key', alg: -7 }] } })`;
export const LOCATE = 'new Promise((...callbacks) => navigator.geolocation.getCurrentPosition(...callbacks))';

/** What is asked for, the script, the notice's code, and what the page gets. */
export const REQUESTS = [
  ['a passkey', GET_PASSKEY, 'passkey-unavailable', 'NotAllowedError'],
  ['a new passkey', CREATE_PASSKEY, 'passkey-unavailable', 'NotAllowedError'],
  ['the location', LOCATE, 'location-unavailable', 1],
  ['notifications', 'Notification.requestPermission()', 'notifications-unavailable', 'denied'],
  [
    'the camera',
    'navigator.mediaDevices.getUserMedia({ video: true })',
    'camera-unavailable',
    expect.stringMatching(/Error/),
  ],
  ['the clipboard', 'navigator.clipboard.readText()', 'clipboard-read-refused', 'NotAllowedError'],
  ['MIDI', 'navigator.requestMIDIAccess({ sysex: true })', 'permission-refused', 'NotAllowedError'],
  ['the screen', 'navigator.mediaDevices.getDisplayMedia()', 'screen-unavailable', 'NotAllowedError'],
  ['a device', 'navigator.usb.requestDevice({ filters: [] })', 'device-unavailable', 'NotFoundError'],
  ['printing', 'print()', 'print-unavailable', 'undefined'],
  ['a file picker', 'showOpenFilePicker()', 'file-system-unavailable', 'AbortError'],
  [
    'a payment sheet',
    `new PaymentRequest([{ supportedMethods: origin + '/pay' }],
      { total: { label: 'Total', amount: { currency: 'EUR', value: '1' } } }).show()`,
    'payment-unavailable',
    'AbortError',
  ],
];

export const APP_LINKS = [
  ['a link', "add('a', { href: 'madeupapp://join' }).click()"],
  ['a link to a new tab', "add('a', { href: 'madeupapp://join', target: '_blank' }).click()"],
  ['a script', "(location = 'madeupapp://join')"],
  ['a redirect', "(location = '/to-app')"],
  ['a frame', "add('iframe', { src: 'madeupapp://join', hidden: true })"],
  ['a redirect in a frame', "add('iframe', { src: '/to-app', hidden: true })"],
  ['window.open', "open('madeupapp://join')"],
  ['a redirect in a new tab', "open('/to-app')"],
  ['a form', "add('form', { action: 'madeupapp://join', method: 'post' }).submit()"],
];
export const toApp = (_, response) => response.writeHead(302, { Location: 'madeupapp://join' }).end();

/** Presses the page's first button, and resolves with the notice that follows. */
export function tryIt(viewer) {
  const notice = viewer.next('notice');
  viewer.click(10, 10);
  return notice;
}

export const expectOutcome = (page, outcome) => expect.poll(() => page.evaluate('outcome')).toEqual(outcome);

export async function expectTakesClick(viewer, page) {
  const before = await page.evaluate('clicks');
  viewer.click(10, 110);
  await expect.poll(() => page.evaluate('clicks')).toBe(before + 1);
}

export const nextQuestion = async (viewer) => (await viewer.next('prompt', ({ prompt }) => prompt)).prompt;
export const answer = (viewer, { id }, accept, more) => viewer.send({ type: 'prompt_answer', id, accept, ...more });
