import { transform } from 'lightningcss';
import { parseSync, Visitor } from 'vite';

const MINIFIERS = {
  css: (text) => transform({ filename: 'template.css', code: Buffer.from(text), minify: true }).code.toString(),
  // A run of white space means the same as one space, so the words and the layout stay as they are written.
  html: (text) => text.replace(/\s+/g, ' ').replace(/ (\/?>)/g, '$1'),
};

/** A Vite plugin that minifies Lit's templates, which a JavaScript minifier must leave alone. */
export function minifyTemplates() {
  return {
    name: 'minify-templates',
    transform(source, id) {
      if (!id.includes('/packages/element/')) return null;
      const pieces = [];
      new Visitor({
        TaggedTemplateExpression({ tag, quasi }) {
          const minify = MINIFIERS[tag.name];
          if (minify) pieces.push(...quasi.quasis.map(({ start, end, value }) => [start, end, minify(value.cooked)]));
        },
      }).visit(parseSync(id, source, { lang: 'js' }).program);
      let code = source;
      for (const [start, end, text] of pieces.sort(([a], [b]) => b - a))
        code = code.slice(0, start) + text.replace(/[\\`]|\$\{/g, '\\$&') + code.slice(end);
      return { code, map: null };
    },
  };
}
