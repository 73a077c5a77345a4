import { StreamError } from './stream-error.js';

const LOCAL_HOSTS = ['localhost', '127.0.0.1', '[::1]'];

/** Reads `ws://…`, `http://…`, `host:port` or a path on the current page's server as a WebSocket URL. */
export function toSocketUrl(typed: string | URL): URL {
  const text = String(typed).trim();
  const page = globalThis.location as Location | undefined;
  const isBareHost = /^([\w.-]+|\[[\da-f:]+\]):\d+([/?]|$)|^[\w-]+(\.[\w-]+)+([/?]|$)/i.test(text);
  const host = text.replace(/(:\d+)?([/?].*)?$/, '').toLowerCase();
  const secure = page?.protocol === 'https:' && !LOCAL_HOSTS.includes(host);
  const absolute = isBareHost ? `${secure ? 'wss' : 'ws'}://${text}` : text;
  const url = text && URL.canParse(absolute, page?.href) ? new URL(absolute, page?.href) : undefined;
  if (!url || !/^(ws|http)s?:$/.test(url.protocol)) {
    throw new StreamError(
      'address',
      `"${text.split('?')[0]}" is not a stream address. Write it like ws://127.0.0.1:9223.`,
    );
  }
  url.protocol = url.protocol.replace('http', 'ws');
  url.hash = '';
  return url;
}

/** The URL of one of a stream's HTTP routes, with the stream's own query so that it passes the same checks. */
export function toRouteUrl(socketUrl: URL, route: string): string {
  const url = new URL(socketUrl);
  url.protocol = url.protocol.replace('ws', 'http');
  url.pathname = url.pathname.replace(/\/?$/, '/') + route;
  return url.href;
}

/** Why a connection may have failed. A browser hides a 403 from scripts, so the page's origin is named as a suspect. */
export function describeUnreachable(url: URL): string {
  const page = globalThis.location as Location | undefined;
  const isLocalPage = !page || (LOCAL_HOSTS.includes(page.hostname) && globalThis.origin !== 'null');
  if (!isLocalPage && page.protocol === 'https:' && LOCAL_HOSTS.includes(url.hostname))
    return `Cannot reach ${url.host} from this https page. Chrome needs local network access allowed for this site, and Safari needs a wss:// address.`;
  if (isLocalPage || url.searchParams.has('token') || page.host === url.host)
    return `Cannot reach ${url.host}. Check that the stream is running.`;
  const origin = page.protocol === 'file:' ? 'file://' : globalThis.origin;
  return `Cannot reach ${url.host}. If the stream is running, it is probably refusing this page's origin (${origin}). Use an address with a token, or a proxy.`;
}
