// A stand-in for your API, for the tutorial and the how-tos. It prints each request that it gets.
// Usage: node orders-api.js [PORT]
import { log } from 'node:console';
import { createServer } from 'node:http';
import process from 'node:process';
import { text } from 'node:stream/consumers';

const ORDER = { name: 'order', in: 'path', required: true, schema: { type: 'string' } };
const DESCRIPTION = {
  openapi: '3.1.0',
  info: { title: 'Orders', version: '1' },
  components: { securitySchemes: { key: { type: 'http', scheme: 'bearer' } } },
  security: [{ key: [] }],
  paths: { '/orders/{order}': { get: { operationId: 'getOrder', parameters: [ORDER] } } },
};

const server = createServer(async (request, response) => {
  const { method, url, headers } = request;
  if (url === '/openapi.json') return response.end(JSON.stringify(DESCRIPTION));
  const body = await text(request);
  log(`${method} ${url} ${headers.authorization} ${body}`.trim());
  // A refund of 13.00 is taken and never answered, so that its outcome is unknown.
  if (body.includes('"13.00"')) response.destroy();
  else response.end(JSON.stringify({ got: url }));
});

server.listen(Number(process.argv[2] ?? 8080), '127.0.0.1', () =>
  log(`Listening at http://127.0.0.1:${server.address().port}`),
);
