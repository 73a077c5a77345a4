// Writes the protocol's JSON Schema from the validators that both ends run, so that the two cannot drift apart.
import { writeFileSync } from 'node:fs';
import { toJsonSchema } from '@valibot/to-json-schema';
import * as v from 'valibot';
import { clientFields } from '../packages/protocol/dist/client-messages.js';
import { serverFields } from '../packages/protocol/dist/messages.js';

/** One definition for each message, such as `server.frame`, and one under `name` for any of them. */
function definitionsOf(name, sender, fieldsByType) {
  const messages = Object.entries(fieldsByType).map(([type, fields]) => [
    `${sender}.${type}`,
    v.object({ type: v.literal(type), ...fields }),
  ]);
  const any = v.union(messages.map(([, message]) => message));
  return { [name]: any, ...Object.fromEntries(messages) };
}

const definitions = {
  ...definitionsOf('ServerMessage', 'server', serverFields),
  ...definitionsOf('ClientMessage', 'client', clientFields),
};
const message = v.pipe(
  v.union([definitions.ServerMessage, definitions.ClientMessage]),
  v.title('browser-stream message'),
  v.description('A JSON message in either direction. Receivers ignore fields and types that they do not know.'),
);
const schema = toJsonSchema(message, { definitions, target: 'draft-2020-12' });
writeFileSync(new URL('../packages/protocol/schema.json', import.meta.url), `${JSON.stringify(schema, null, 2)}\n`);
