import fc from 'fast-check';
import { afterEach, expect, it, vi } from 'vitest';
import { toRouteUrl, toSocketUrl } from './address.js';

const seeded = { seed: 7, numRuns: 300 };
const spaces = fc.string({ unit: fc.constantFrom(' ', '\t', '\n'), maxLength: 2 });
const domain = fc.domain().filter((host) => URL.canParse(`https://${host}`));
const local = fc.constantFrom('localhost', '127.0.0.1', '[::1]');
const port = fc.integer({ min: 1024, max: 65_535 });
const rest = fc.constantFrom('', '/', '/Streams/A', '?token=aB.c', '/a/?maxFps=5');
const onPage = (address) => vi.stubGlobal('location', address && new URL(address));
afterEach(() => vi.unstubAllGlobals());

it('reads a ws or http address in any case, with stray spaces and a fragment', () => {
  const scheme = fc.mixedCase(fc.constantFrom('ws', 'wss', 'http', 'https'));
  fc.assert(
    fc.property(
      spaces,
      scheme,
      fc.mixedCase(fc.oneof(domain, local)),
      port,
      rest,
      (space, scheme, host, port, rest) => {
        const clean = new URL(`${/s$/i.test(scheme.slice(2)) ? 'wss' : 'ws'}://${host.toLowerCase()}:${port}${rest}`);
        expect(toSocketUrl(`${space}${scheme}://${host}:${port}${rest}#top${space}`).href).toBe(clean.href);
      },
    ),
    seeded,
  );
});

it.each([
  [undefined, 'ws', fc.oneof(domain, local)],
  ['http://dashboard.test/', 'ws', fc.oneof(domain, local)],
  [
    'https://dashboard.test/',
    'wss',
    fc.oneof(
      domain,
      domain.map((host) => `localhost.${host}`),
    ),
  ],
  ['https://dashboard.test/', 'ws', local],
])('on the page %s gives a bare host %s', (page, scheme, hosts) => {
  onPage(page);
  fc.assert(
    fc.property(spaces, fc.mixedCase(hosts), port, rest, (space, host, port, rest) => {
      expect(toSocketUrl(`${space}${host}:${port}${rest}${space}`).href).toBe(
        new URL(`${scheme}://${host}:${port}${rest}`).href,
      );
    }),
    seeded,
  );
});

it('reads a host with no port as a host, and a path as one on the page’s server', () => {
  onPage('https://dashboard.test/app/');
  expect(['example.com', '/stream', './stream/'].map((typed) => toSocketUrl(typed).href)).toEqual([
    'wss://example.com/',
    'wss://dashboard.test/stream',
    'wss://dashboard.test/app/stream/',
  ]);
});

it.each([undefined, 'https://dashboard.test/', 'file:///page.html'])(
  'on the page %s gives a WebSocket URL, or an error without the token',
  (page) => {
    onPage(page);
    const piece = fc.oneof(
      fc.constantFrom(...':/\\@[].# ', 'ws://', 'ftp://', 'a', '80'),
      fc.string({ unit: 'binary', maxLength: 1 }),
    );
    fc.assert(
      fc.property(fc.string({ unit: piece }), (text) => {
        try {
          return /^wss?:\/\/[^#]+$/.test(toSocketUrl(`${text}?token=hunter2`).href);
        } catch (error) {
          return error.code === 'address' && !error.message.includes('hunter2');
        }
      }),
      { ...seeded, numRuns: 1000 },
    );
  },
);

it('puts a route under the stream’s path, with its query', () => {
  fc.assert(
    fc.property(
      fc.constantFrom('', 's'),
      domain,
      fc.constantFrom('', '/a', '/a/b'),
      fc.constantFrom('', '/'),
      (secure, host, path, slash) => {
        const stream = new URL(`ws${secure}://${host}${path}${slash}?token=t`);
        expect(toRouteUrl(stream, 'access')).toBe(`http${secure}://${host}${path}/access?token=t`);
      },
    ),
    seeded,
  );
});
