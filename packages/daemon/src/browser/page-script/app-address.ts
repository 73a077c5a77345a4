const BROWSER_SCHEMES =
  /^(https?|about|blob|data|file|filesystem|javascript|view-source|devtools|edge|isolated-app|chrome(-[a-z]+)?)$/;

/** The scheme of an address that the browser would hand to another program. Undefined for any other address. */
export function appSchemeOf(url: string): string | undefined {
  const scheme = /^([a-z][a-z\d+.-]*):/i.exec(url.trim())?.[1].toLowerCase();
  return scheme && !BROWSER_SCHEMES.test(scheme) ? scheme : undefined;
}
