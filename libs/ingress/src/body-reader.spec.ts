import { EventEmitter } from 'node:events';
import { LIMITS, MIB } from '#contracts';
import { BodyReader } from './body-reader.js';

function arrival(reader, { limit = 4 * MIB, headers = {} } = {}) {
  const [response, socket] = [new EventEmitter(), new EventEmitter()];
  const request = Object.assign(new EventEmitter(), { socket, headers });
  const answer = reader.read(request, response, limit).then(
    ({ length }) => length,
    ({ code }) => code,
  );
  const send = (bytes) => request.emit('data', Buffer.alloc(bytes));
  const finish = (bytes) => (send(bytes), request.emit('end'), answer);
  return { request, response, socket, answer, send, finish };
}

test('a full room refuses large bodies, but no small one and none for another kind of route', async () => {
  const reader = new BodyReader(4 * MIB);
  arrival(reader).send(4 * MIB);
  expect(await arrival(reader).finish(LIMITS.smallBodyBytes + 1)).toBe('limit_exceeded');
  expect(await arrival(reader).finish(LIMITS.smallBodyBytes)).toBe(LIMITS.smallBodyBytes);
  expect(await arrival(reader, { limit: MIB }).finish(MIB)).toBe(MIB);
});

test.each([
  ['it is answered', ({ response }) => response.emit('close')],
  ['its connection closes', ({ socket }) => socket.emit('close')],
  ['it breaks off', ({ request }) => request.emit('error', new Error('aborted'))],
  ['it is refused', ({ send }) => send(2 * MIB)],
  [
    'all of these happen',
    (first) => [first.send(2 * MIB), first.socket.emit('close'), first.response.emit('close')],
  ],
])('a body gives back exactly its room when %s', async (_, end) => {
  const reader = new BodyReader(4 * MIB);
  const first = arrival(reader);
  first.send(3 * MIB);
  expect(await arrival(reader).finish(2 * MIB)).toBe('limit_exceeded');
  end(first);
  expect(await arrival(reader).finish(4 * MIB)).toBe(4 * MIB);
  expect(await arrival(reader).finish(MIB)).toBe('limit_exceeded');
});

test('a body that is only announced holds nothing, and one that is too large is refused, announced or not', async () => {
  const reader = new BodyReader(4 * MIB);
  arrival(reader, { headers: { 'content-length': String(4 * MIB) } });
  expect(await arrival(reader, { headers: { 'content-length': String(5 * MIB) } }).answer).toBe('too_large');
  expect(await arrival(reader).finish(4 * MIB + 1)).toBe('too_large');
  expect(await arrival(reader).finish(4 * MIB)).toBe(4 * MIB);
});
