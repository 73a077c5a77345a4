import type { Role } from '@browser-stream/protocol';
import { errors, jwtVerify, SignJWT } from 'jose';

/** What a token grants, and for how long. */
export interface TokenOptions {
  role: Role;
  /** One hour by default. */
  ttlMs?: number;
}

/** What a viewer was admitted as. */
export interface Grant {
  role: Role;
  /** Epoch milliseconds. */
  expiresAt?: number;
}

export function isRole(value: unknown): value is Role {
  return value === 'view' || value === 'control';
}

/** Signs a token for any daemon or proxy that has this secret and session name (`default` unless given). */
export async function createToken({
  secret,
  session = 'default',
  role,
  ttlMs = 3_600_000,
}: TokenOptions & { secret: string; session?: string }): Promise<string> {
  if (!secret) throw new TypeError('The secret is empty. Pass the one that the daemon has.');
  if (!isRole(role)) throw new TypeError(`"${role}" is not a role. Use view or control.`);
  if (!(ttlMs >= 1000 && ttlMs < Infinity))
    throw new RangeError('A token must last at least a second. Give a time like 30s or 1h.');
  return new SignJWT({ session, role })
    .setProtectedHeader({ alg: 'HS256', typ: 'JWT' })
    .setIssuedAt()
    .setExpirationTime(Math.ceil((Date.now() + ttlMs) / 1000))
    .sign(Buffer.from(secret));
}

/** What a token grants, or why it grants nothing. */
export async function verifyToken(token: string, secret: string, session: string): Promise<Grant | string> {
  try {
    const { payload } = await jwtVerify(token, Buffer.from(secret), { algorithms: ['HS256'], requiredClaims: ['exp'] });
    if (payload.session !== session) return 'The token is for another session.';
    if (!isRole(payload.role)) return 'The token names no role. It must say view or control.';
    return { role: payload.role, expiresAt: Number(payload.exp) * 1000 };
  } catch (error) {
    return error instanceof errors.JWTExpired
      ? 'The token has expired. Get a new one.'
      : 'The token is not valid for this stream. Get a new one.';
  }
}
