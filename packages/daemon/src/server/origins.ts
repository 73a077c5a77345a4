import { parseAddress } from '../address.js';

const LOCAL_ORIGIN = /^(https?:\/\/(localhost|127\.0\.0\.1|\[::1\])(:\d+)?|file:\/\/)$/;

// `URL.origin` is "null" for a scheme like vscode-webview.
const serialise = (url: URL): string => `${url.protocol}//${url.host}`.toLowerCase();

/** An origin as a person wrote it, in the form that a browser sends. */
export function parseAllowedOrigin(typed: string): string {
  const url = /^\s*null\s*$|\*/i.test(typed) ? undefined : parseAddress(typed);
  if (!url?.host || url.pathname.length > 1 || url.search || url.username) {
    throw new Error(
      `"${typed}" cannot be allowed. Name one exact origin, like https://app.example.com; any other page needs a token.`,
    );
  }
  return serialise(url);
}

/** Whether an `Origin` header names a page on this machine or one of `allowed`. `null` is any site's sandboxed frame. */
export function isTrustedOrigin(header: string, allowed: readonly string[]): boolean {
  if (!URL.canParse(header)) return false;
  const origin = serialise(new URL(header));
  return LOCAL_ORIGIN.test(origin) || allowed.includes(origin);
}
