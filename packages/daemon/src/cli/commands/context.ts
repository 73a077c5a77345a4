import type { Command } from 'commander';
import type { Ask } from '../ask.js';
import type { Output } from '../output.js';

/** What a group of commands is given to register itself with. */
export interface Context {
  program: Command;
  output: Output;
  ask: Ask;
  askEither: Ask;
}
