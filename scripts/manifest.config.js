// How `cem analyze` writes the element's custom-elements.json from its decorators and JSDoc.

/** Leaves out what no script can reach (private members, locals, types), and names built modules, not sources. */
function asShipped(key, value) {
  if (key === 'members') return value.filter(({ name }) => !name.startsWith('#'));
  if (key === 'declarations') return value.filter(({ customElement }) => customElement);
  if (key === 'exports') return value.filter(({ declaration }) => /^Browser\w+Element$/.test(declaration.name));
  if (key === 'path' || key === 'module') return value.replace(/^(.*\/src|\.)\/(.+)\.[jt]s$/, 'dist/$2.js');
  return value;
}

export default {
  globs: ['packages/element/src/{element,index}.ts', 'packages/element/src/replay/{element,index}.ts'],
  outdir: 'packages/element',
  litelement: true,
  packagejson: false,
  quiet: true,
  plugins: [
    {
      name: 'as-shipped',
      packageLinkPhase({ customElementsManifest: manifest }) {
        manifest.modules = JSON.parse(JSON.stringify(manifest.modules, asShipped));
      },
    },
  ],
};
