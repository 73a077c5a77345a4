import { InvalidArgumentError } from 'commander';
import ms, { type StringValue } from 'ms';
import type { Size } from '../size.js';
import { LIMITS } from '../limits.js';

function reject(fix: string): never {
  throw new InvalidArgumentError(fix);
}

export function wholeNumber(min: number, max: number): (text: string) => number {
  return (text) =>
    /^\s*\d+\s*$/.test(text) && Number(text) >= min && Number(text) <= max
      ? Number(text)
      : reject(`Use a whole number from ${min} to ${max}.`);
}

export const port = wholeNumber(0, 65_535);

export function decimal(text: string): number {
  return /^\s*-?\d+(\.\d+)?x?\s*$/i.test(text) ? parseFloat(text) : reject('Use a number.');
}

export function oneOf<Choice extends string>(
  choices: readonly Choice[],
  aliases: Record<string, Choice> = {},
): (text: string) => Choice {
  return (text) => {
    const typed = text.trim().toLowerCase();
    return (
      choices.find((choice) => choice === typed || choice === aliases[typed]) ?? reject(`Use ${choices.join(' or ')}.`)
    );
  };
}

export function size(text: string): Size {
  const [, width, height] = /^\s*(\d+)\s*[x×*, ]\s*(\d+)\s*$/i.exec(text) ?? reject('Write it like 1280x720.');
  return { width: Number(width), height: Number(height) };
}

/** Milliseconds, from `90s`, `5m`, `1h` or a bare number of them. */
export function duration(text: string): number {
  const value = text.trim() ? ms(text.trim() as StringValue) : NaN;
  return value >= 0 && value <= LIMITS.durationMs ? value : reject('Write it like 30s, 5m or 1h, up to 24 days.');
}

export function sessionName(text: string): string {
  return /^\w[\w.-]{0,39}$/.test(text.trim())
    ? text.trim()
    : reject('Use up to 40 letters, digits, dots, dashes and underscores.');
}

/** Adds one `Name: value` to those given before it. */
export function header(text: string, before: Record<string, string> = {}): Record<string, string> {
  const [, name, value] = /^\s*([\w-]+)\s*:\s*(.*?)\s*$/.exec(text) ?? reject('Write it like "Name: value".');
  return { ...before, [name]: value };
}
