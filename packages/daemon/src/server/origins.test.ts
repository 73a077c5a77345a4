import fc from 'fast-check';
import { expect, it } from 'vitest';
import { isTrustedOrigin, parseAllowedOrigin } from './origins.js';

const seeded = { seed: 7, numRuns: 300 };
const spaces = fc.string({ unit: fc.constantFrom(' ', '\t'), maxLength: 2 });
const domain = fc.domain().filter((host) => URL.canParse(`https://${host}`));

it('reads an origin as people write it, and trusts what a browser sends for it', () => {
  const forms = [fc.constantFrom('', 'https://', 'HTTPS://'), fc.constantFrom('', ':443'), fc.constantFrom('', '/')];
  fc.assert(
    fc.property(spaces, fc.mixedCase(domain), ...forms, (space, host, scheme, port, slash) => {
      const sent = `https://${host.toLowerCase()}`;
      const allowed = parseAllowedOrigin(space + scheme + host + port + slash + space);
      expect([allowed, isTrustedOrigin(sent, [allowed])]).toEqual([sent, true]);
    }),
    seeded,
  );
});

it('trusts no look-alike of an allowed or a local origin', () => {
  fc.assert(
    fc.property(domain, (host) => {
      const lookAlikes = [
        `http://${host}`,
        `https://${host}:8443`,
        `https://a.${host}`,
        `https://a${host}`,
        `https://${host}.test`,
        `https://${host}@other.test`,
        `http://localhost.${host}`,
        `http://127.0.0.1.${host}`,
        `http://localhost@${host}`,
        `file://${host}`,
      ];
      expect(lookAlikes.filter((origin) => isTrustedOrigin(origin, [parseAllowedOrigin(host)]))).toEqual([]);
    }),
    seeded,
  );
});

it('trusts a local page on any port', () => {
  const local = [fc.constantFrom('http', 'https'), fc.constantFrom('localhost', '127.0.0.1', '[::1]'), fc.nat(65_535)];
  fc.assert(
    fc.property(...local, (scheme, host, port) => isTrustedOrigin(`${scheme}://${host}:${port}`, [])),
    seeded,
  );
});

it.each([
  'null',
  ' NULL ',
  '*',
  'https://*.example.com',
  'example.com/app',
  'example.com?a',
  'https://me@example.com',
  'file://',
])('will not allow "%s"', (typed) => expect(() => parseAllowedOrigin(typed)).toThrow('Name one exact origin'));

it('trusts no noise, and allows it only in a form that it reads back unchanged', () => {
  const piece = fc.oneof(
    fc.constantFrom(...':/@.*', 'https://', 'app://', 'null', 'a'),
    fc.string({ unit: 'binary', maxLength: 1 }),
  );
  fc.assert(
    fc.property(fc.string({ unit: piece }), (text) => {
      expect(isTrustedOrigin(text, [])).toBe(false);
      let allowed;
      try {
        allowed = parseAllowedOrigin(text);
      } catch (error) {
        return void expect(error.message).toContain('example.com');
      }
      expect([parseAllowedOrigin(allowed), isTrustedOrigin('null', [allowed])]).toEqual([allowed, false]);
    }),
    { ...seeded, numRuns: 2000 },
  );
});
