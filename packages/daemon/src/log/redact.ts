const ADDRESS = /\b((?:https?|wss?):\/\/)(?:[^\s/]*@)?([^\s/?#"')]*)[^\s"]*/gi;
const QUERY = /\?[^\s"]*=[^\s"]*/g;
const TOKEN = /\beyJ[\w-]*\.[\w-]*\.[\w-]*/g;
const LONGEST_TEXT = 2000;

/**
 * Makes text fit for the log. An address is cut down to its origin, because its credentials, path and query can each
 * hold a secret or what a person typed.
 */
export function redact(text: string): string {
  return text.slice(0, LONGEST_TEXT).replace(ADDRESS, '$1$2').replace(QUERY, '').replace(TOKEN, '[token]');
}
