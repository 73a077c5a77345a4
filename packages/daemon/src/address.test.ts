import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { isLoopback, parseAddress } from './address.js';

const seeded = { seed: 7, numRuns: 300 };
const spaces = fc.string({ unit: fc.constantFrom(' ', '\t', '\n', '\u00a0'), maxLength: 3 });
const port = fc.oneof(
  fc.constant(''),
  fc.nat(65_535).map((number) => `:${number}`),
);
const rest = fc.constantFrom('', '/', '/A/b?c=D#e', '?q=http://x', '#top', '?to=app.localhost', '#app.localhost');
const localHost = fc.oneof(fc.constantFrom('localhost', 'app.localhost', '[::1]'), fc.ipV4());
const publicHost = fc.domain().filter((host) => URL.canParse(`https://${host}`));

describe('parseAddress', () => {
  it.each([
    ['https', publicHost],
    ['http', localHost],
  ])('supplies %s, whatever the case and the spaces', (scheme, hosts) => {
    const typed = fc.tuple(spaces, fc.mixedCase(hosts), port, rest, spaces);
    fc.assert(
      fc.property(typed, (parts) => {
        const [, host, port, rest] = parts;
        expect(parseAddress(parts.join('')).href).toBe(new URL(`${scheme}://${host.toLowerCase()}${port}${rest}`).href);
      }),
      seeded,
    );
  });

  it('keeps a scheme that is given, in any case', () => {
    const scheme = fc.mixedCase(fc.constantFrom('http', 'https', 'ws', 'wss'));
    fc.assert(
      fc.property(spaces, scheme, fc.oneof(publicHost, localHost), port, rest, (space, scheme, ...parts) => {
        const clean = new URL(`${scheme.toLowerCase()}://${parts.join('')}`);
        expect(parseAddress(`${space}${scheme}://${parts.join('')}${space}`).href).toBe(clean.href);
      }),
      seeded,
    );
  });

  it('gives a URL that it reads back unchanged, or says how to write one', () => {
    const piece = fc.oneof(
      fc.constantFrom(...':/\\?#@[].% ', 'http', '://', 'localhost', '80'),
      fc.string({ unit: 'binary', maxLength: 2 }),
    );
    fc.assert(
      fc.property(fc.string({ unit: piece }), (text) => {
        let url;
        try {
          url = parseAddress(text);
        } catch (error) {
          return void expect(error.message).toContain('Write it like example.com');
        }
        if (url.protocol.startsWith('http')) expect(parseAddress(url.href).href).toBe(url.href);
      }),
      { ...seeded, numRuns: 2000 },
    );
  });

  it.each([
    '',
    ' ',
    'two words',
    'http://',
    '3000',
    '/srv/page.html',
    './page.html',
    '../page.html',
    '~/page.html',
    '\\\\share',
  ])('refuses "%s"', (text) => expect(() => parseAddress(text)).toThrow('is not a URL'));

  it.each(['', 'HTTP://', 'ws:', 'http:/\t\\', 'https://user:password@', 'file://'])(
    'refuses an overlong host name after "%s"',
    (start) => expect(() => parseAddress(start + '例'.repeat(600))).toThrow('too long'),
  );

  it('takes a long path, password or data URL', () => {
    const long = 'x'.repeat(100_000);
    for (const text of [`https://example.com/${long}`, `wss://user:${long}@example.com/`, `data:,${long}`])
      expect(parseAddress(text).href).toBe(text);
  });
});

describe('isLoopback', () => {
  it('takes an IPv4 address, plain or mapped, only if it is in 127.0.0.0/8', () => {
    const address = fc.oneof(
      fc.ipV4(),
      fc.ipV4().map((ip) => ip.replace(/^\d+/, '127')),
    );
    fc.assert(
      fc.property(
        fc.constantFrom('', '::ffff:'),
        address,
        (prefix, ip) => isLoopback(prefix + ip) === ip.startsWith('127.'),
      ),
      seeded,
    );
  });

  it('is not taken in by a name that only contains a local one', () => {
    const local = fc.mixedCase(fc.constantFrom('localhost', '127.0.0.1', '::1', '[::1]'));
    fc.assert(
      fc.property(local, fc.domain(), (host, domain) => {
        expect([host, `${host}.${domain}`, `${domain}.${host}`, `${host}\n`].map(isLoopback)).toEqual([
          true,
          false,
          false,
          false,
        ]);
      }),
      seeded,
    );
  });
});
