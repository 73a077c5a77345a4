import { pathToFileURL } from 'node:url';

const END_OF_WRAPPER = /\}\)?\(\{\}\);?\s*$/;

/** A Vite plugin that writes the keys once for all translations, and each translation as one string. */
export function packTranslations() {
  let packed;
  return {
    name: 'pack-translations',
    async load(id) {
      if (!id.endsWith('/messages/translations.js')) return null;
      const { translations } = await import(pathToFileURL(id));
      const { en } = await import(new URL('en.js', pathToFileURL(id)));
      const reportKeys = Object.keys(translations.de).filter((key) => !(key in en));
      const keys = [...Object.keys(en), ...reportKeys];
      packed = Object.entries(translations).map(([language, table]) => {
        const texts = keys.map((key) => table[key]);
        if (texts.some((text) => text.includes('|')))
          this.error(`A text in ${language}.ts has a "|", which separates them.`);
        return [language, texts.join('|')];
      });
      return `import { en } from './en.js';
        const keys = [...Object.keys(en), ...${JSON.stringify(reportKeys.join('|'))}.split('|')];
        const unpack = (texts) => Object.fromEntries(texts.split('|').map((text, at) => [keys[at], text]));
        export const translations = Object.fromEntries(
          packedTranslations().map(([language, texts]) => [language, unpack(texts)]),
        );`;
    },
    // Gzip needs 1 KB less for the texts at the end of the file than amid the code. They are added once the minifiers
    // have run, which would move them to where they are used.
    generateBundle: {
      order: 'post',
      handler(_, bundle) {
        const script = Object.values(bundle).find(({ isEntry }) => isEntry);
        const end = script.code.search(END_OF_WRAPPER);
        if (end < 0) this.error('The script does not end with the call of the function that wraps it.');
        const hoisted = `;function packedTranslations(){return${JSON.stringify(packed)}}`;
        script.code = script.code.slice(0, end) + hoisted + script.code.slice(end);
      },
    },
  };
}
