import { clampDimension, clampQuality } from '@browser-stream/protocol';
import type { DaemonOptions } from '../options.js';
import { duration, port } from './values.js';

function usable<T>(parse: (text: string) => T, text: string | undefined): T | undefined {
  try {
    return text === undefined ? undefined : parse(text);
  } catch {
    return undefined;
  }
}

/** The settings that variables give. A value that cannot be used leaves the default. */
export function readEnvironment(env: NodeJS.ProcessEnv = process.env): DaemonOptions {
  return {
    port: usable(port, env.AGENT_BROWSER_STREAM_PORT),
    quality: clampQuality(env.AGENT_BROWSER_STREAM_QUALITY),
    maxWidth: clampDimension(env.AGENT_BROWSER_STREAM_MAX_WIDTH),
    maxHeight: clampDimension(env.AGENT_BROWSER_STREAM_MAX_HEIGHT),
    idleTimeoutMs: usable(duration, env.AGENT_BROWSER_IDLE_TIMEOUT_MS),
    // Only a comma before another flag separates, so that `--window-position=0,0` stays whole.
    args: env.AGENT_BROWSER_ARGS?.split(/[,\n]\s*(?=-|,|$)/)
      .map((arg) => arg.trim())
      .filter(Boolean),
    secret: env.BROWSER_STREAM_SECRET || undefined,
  };
}
