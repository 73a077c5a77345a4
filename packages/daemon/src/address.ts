const LOOKS_LIKE_HOST_AND_PORT = /^[^:/]+:\d+([/?#]|$)/;
const LOCAL_HOST = /^(localhost|[^/]+\.localhost|\d+(\.\d+){3}|\[[\da-f:]+\])(:\d+)?([/?#]|$)/i;

/** Reads an address as a person types it: `example.com` is https, and `localhost:3000` or an IP address is http. */
export function parseAddress(typed: string): URL {
  const text = typed.trim();
  const hasScheme = /^[a-z][a-z\d+.-]*:/i.test(text) && !LOOKS_LIKE_HOST_AND_PORT.test(text);
  const address = hasScheme ? text : `${LOCAL_HOST.test(text) ? 'http' : 'https'}://${text}`;
  if (!URL.canParse(address) || text.startsWith('/')) {
    throw new Error(`"${text.slice(0, 200)}" is not a URL. Write it like example.com or https://example.com/path.`);
  }
  return new URL(address);
}

/** Whether a host name, as a URL spells it, or a socket's address is on this machine's loopback interface. */
export function isLoopback(host: string): boolean {
  return /^(localhost|(::ffff:)?127(\.\d{1,3}){3}|::1|\[::1\])$/i.test(host);
}
