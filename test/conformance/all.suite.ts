import { describe } from 'vitest';
import { useKind, useServer } from '../support/rigs/conformance.ts';
import { describeCommands } from './commands.suite.ts';
import { describeConnecting } from './connecting.suite.ts';
import { describeEvents } from './events.suite.ts';
import { describeFrames } from './frames.suite.ts';
import { describeInput } from './input.suite.ts';
import { describePacing } from './pacing.suite.ts';
import { describeVariables } from './variables.suite.ts';

/** The base protocol, as any stream server speaks it. */
export function describeConformance(kind) {
  describe(kind, () => {
    useKind(kind);

    describe('with default settings', () => {
      useServer(kind);
      describeConnecting();
      describeFrames();
      describeEvents();
      describeInput();
      describePacing();
      // These come last, since one of them closes the server.
      describeCommands();
    });

    describeVariables(kind);
  });
}
