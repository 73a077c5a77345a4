import type { IncomingMessage, ServerResponse } from 'node:http';
import ms, { type StringValue } from 'ms';
import { Refusal } from '../errors.js';
import { LIMITS } from '../limits.js';

/** Reads a request's body as a JSON object, whatever its `Content-Type` says. An empty body is an empty object. */
export async function readJson(request: IncomingMessage): Promise<Record<string, unknown>> {
  let body = Buffer.alloc(0);
  for await (const chunk of request.iterator({ destroyOnReturn: false })) {
    body = Buffer.concat([body, chunk]);
    if (body.length > LIMITS.requestBodyBytes) throw new Refusal(413, 'The body is over the limit of 64 KB.');
  }
  let value: unknown;
  try {
    value = JSON.parse(body.toString().trim() || '{}');
  } catch {
    throw new Refusal(400, 'The body is not JSON. Send an object, with its names and text in double quotes.');
  }
  if (!value || typeof value !== 'object' || Array.isArray(value))
    throw new Refusal(400, 'The body must be a JSON object.');
  return value as Record<string, unknown>;
}

export function sendJson(response: ServerResponse, status: number, value: object): void {
  response.writeHead(status, { 'Content-Type': 'application/json' }).end(`${JSON.stringify(value)}\n`);
}

/** Takes a number, or text like "5m". Anything else is left for its user to refuse. */
export function toMilliseconds(time: unknown): number | undefined {
  // `ms` throws at text that is empty or very long.
  const isText = typeof time === 'string' && /^.{1,50}$/.test(time);
  return isText ? (ms(time as StringValue) ?? NaN) : ((time ?? undefined) as number | undefined);
}
