// Writes the description of a host's API as a file that the daemon's package ships.
import { writeFileSync } from 'node:fs';
import openapi from '../packages/daemon/dist/host/openapi.js';

writeFileSync(
  new URL('../packages/daemon/dist/openapi.json', import.meta.url),
  `${JSON.stringify(openapi, null, 2)}\n`,
);
