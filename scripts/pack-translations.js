import { pathToFileURL } from 'node:url';

/** A Vite plugin that writes the keys once for all translations, and each translation as one string. */
export function packTranslations() {
  return {
    name: 'pack-translations',
    async load(id) {
      if (!id.endsWith('/messages/translations.js')) return null;
      const { translations } = await import(pathToFileURL(id));
      const { en } = await import(new URL('en.js', pathToFileURL(id)));
      const reportKeys = Object.keys(translations.de).filter((key) => !(key in en));
      const pack = (texts) => {
        if (texts.some((text) => text.includes('|'))) this.error('A translation may not contain "|".');
        return JSON.stringify(texts.join('|'));
      };
      const tables = Object.entries(translations).map(
        ([language, table]) =>
          `${language}: unpack(${pack([...Object.keys(en), ...reportKeys].map((key) => table[key]))})`,
      );
      return `import { en } from './en.js';
        const keys = [...Object.keys(en), ...${pack(reportKeys)}.split('|')];
        const unpack = (texts) => Object.fromEntries(texts.split('|').map((text, at) => [keys[at], text]));
        export const translations = { ${tables} };`;
    },
  };
}
