// The build writes this out as openapi.json, and a host serves it under that name.

const text = (description: string): object => ({ type: 'string', description });
const number = (description: string): object => ({ type: 'number', description });
const object = (properties: object, required: string[] = []): object => ({ type: 'object', properties, required });
const json = (description: string, schema: object): object => ({
  description,
  content: { 'application/json': { schema } },
});
const named = (name: string): object => ({ $ref: `#/components/schemas/${name}` });

const parameters = [{ name: 'id', in: 'path', required: true, schema: { type: 'string' } }];
const call = (operationId: string, summary: string, responses: object, more?: object): object => ({
  operationId,
  summary,
  responses: {
    ...responses,
    default: json('A refusal, with its cause and the fix', object({ error: { type: 'string' } }, ['error'])),
  },
  ...more,
});
const disconnect = (operationId: string, summary: string): object =>
  call(
    operationId,
    summary,
    { 200: json('Done', object({ disconnected: number('How many connections were ended') }, ['disconnected'])) },
    { requestBody: json('One of the two', object({ user: text("A token's sub"), token: text('A token to revoke') })) },
  );

const OPENAPI: object = {
  openapi: '3.1.0',
  info: { title: 'browser-stream host', version: '1' },
  security: [{ admin: [] }],
  paths: {
    '/sessions': {
      get: call('listSessions', 'List the sessions', {
        200: json('Oldest first', object({ sessions: { type: 'array', items: named('Session') } }, ['sessions'])),
      }),
      post: call(
        'createSession',
        'Start a session. The answer is 503 when the host is full or draining, and 502 when the browser does not start',
        { 201: json('It is ready', named('Session')) },
        { requestBody: json('Every field is optional', named('SessionOptions')) },
      ),
    },
    '/sessions/{id}': {
      parameters,
      get: call('getSession', 'Inspect a session', { 200: json('With fresh tokens', named('Session')) }),
      delete: call(
        'endSession',
        'End a session',
        { 204: { description: 'Its browser has gone' } },
        { parameters: [{ name: 'reason', in: 'query', schema: text('Shown to its viewers') }] },
      ),
    },
    '/sessions/{id}/tokens': {
      parameters,
      post: call(
        'createToken',
        'Make a token for a session',
        {
          201: json(
            'With the addresses that it opens',
            object(
              {
                token: text('A JWT'),
                url: text('The stream, or for an agent its CDP address'),
                viewerUrl: text('The viewer page'),
              },
              ['token', 'url', 'viewerUrl'],
            ),
          ),
        },
        {
          requestBody: json(
            'What it grants',
            object(
              {
                role: { enum: ['view', 'control', 'agent'] },
                user: text('Who it is for'),
                ttl: { type: ['string', 'number'], description: 'Like "15m", or milliseconds. One hour by default' },
              },
              ['role'],
            ),
          ),
        },
      ),
    },
    '/sessions/{id}/disconnect': {
      parameters,
      post: disconnect('disconnectFromSession', 'Sign a user or a token out of one session'),
    },
    '/disconnect': { post: disconnect('disconnect', 'Sign a user or a token out of every session') },
    '/metrics': { get: call('metrics', 'Figures for Prometheus', { 200: { description: 'Prometheus text' } }) },
    '/readyz': {
      get: call(
        'ready',
        'Whether a session can be started',
        { 200: { description: 'Yes' }, 503: { description: 'Full or draining' } },
        { security: [] },
      ),
    },
    '/healthz': { get: call('healthy', 'Whether the host answers', { 200: { description: 'Yes' } }, { security: [] }) },
  },
  components: {
    securitySchemes: {
      admin: { type: 'http', scheme: 'bearer', bearerFormat: 'JWT', description: 'A token with the admin role' },
    },
    schemas: {
      SessionOptions: {
        ...object({
          url: text('The http or https page to open first'),
          cdp: text('Attaches to the browser at this address, rather than launching one'),
          cdpHeaders: { type: 'object', additionalProperties: { type: 'string' } },
          viewport: object({ width: { type: 'integer' }, height: { type: 'integer' } }, ['width', 'height']),
          scale: number('Device pixels for each CSS pixel, 1 to 4'),
          control: { enum: ['shared', 'turns', 'handoff'] },
          record: { type: 'boolean', description: "Records a replay into the host's folder" },
          label: text('A name for people'),
        }),
        additionalProperties: false,
      },
      Session: object(
        {
          id: text("Also its tokens' session claim"),
          url: text('The stream, with a control token'),
          watchUrl: text('The stream, with a view token'),
          viewerUrl: text('The viewer page, with a control token'),
          agentUrl: text("The browser's CDP address, with an agent token"),
          label: text('As it was given'),
          createdAt: number('Epoch milliseconds'),
          expiresAt: number('When its lifetime is over, and these tokens with it'),
          viewers: number('How many are connected'),
          handoff: { type: ['string', 'null'], description: 'What the agent is asking a person to do' },
        },
        ['id', 'url', 'watchUrl', 'viewerUrl', 'agentUrl', 'createdAt', 'expiresAt', 'viewers', 'handoff'],
      ),
    },
  },
};
export default OPENAPI;
