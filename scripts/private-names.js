import { readdirSync, readFileSync } from 'node:fs';
import { parseSync, Visitor } from 'vite';

const wordsIn = (text) => text.match(/[\w$]+/g) ?? [];
const filesIn = (folder, pattern) =>
  readdirSync(folder, { recursive: true })
    .filter((name) => pattern.test(name))
    .map((name) => readFileSync(`${folder}/${name}`, 'utf8'));

/**
 * Matches the property names that a minifier may shorten in `bundle`: those that our viewer's classes and interfaces
 * declare, unless our public types, Lit's, the platform's or any string in the bundle has the same word.
 */
export function privateNames(bundle) {
  const ours = ['client', 'element'].flatMap((name) => filesIn(`packages/${name}/dist`, /\.d\.ts$/));
  const reports = ['protocol', 'client', 'element'].map((name) =>
    readFileSync(`packages/${name}/api-report.md`, 'utf8'),
  );
  const lit = ['lit-html', 'lit-element', '@lit/reactive-element'].flatMap((name) =>
    filesIn(`node_modules/${name}/development`, /\.d\.ts$/),
  );
  const platform = filesIn('node_modules/typescript/lib', /^lib\.(dom|es).*\.d\.ts$/);
  const withoutComments = (text) => text.replace(/\/\*[^]*?\*\//g, '');
  const taken = new Set([...reports, ...lit, ...platform].map(withoutComments).flatMap(wordsIn));
  const take = (text) => wordsIn(String(text)).forEach((word) => taken.add(word));
  new Visitor({ Literal: ({ value }) => take(value), TemplateElement: ({ value }) => take(value.raw) }).visit(
    parseSync('bundle.js', bundle).program,
  );
  const declared = ours.flatMap((text) => withoutComments(text).match(/\w+(?=\??[:(<])/g) ?? []);
  return new RegExp(`^(${[...new Set(declared)].filter((name) => !taken.has(name)).join('|')})$`);
}
