import { randomUUID } from 'node:crypto';
import { request } from 'node:http';
import { text } from 'node:stream/consumers';
import { Signer } from '#crypto';

export const parametersOf = (route: string): string[] => route.match(/\{\w+\}|\*/g) ?? [];

/** A workload's request, before it is signed. */
export const eventOf = (type: string, data: object, id: string = randomUUID()) => ({
  ...{ specversion: '1.0', type, id, source: '/test', time: new Date().toISOString() },
  data,
});

export const signatureOf = ({ key, grant }, bytes: Buffer) => new Signer(key, grant.id).signBytes(bytes);

const bearer = (token: string) => ({ authorization: `Bearer ${token}` });

/** The JSON that a sample carries: its body, or its signed event. */
export const contentOf = ({ body, event }) => body ?? event;

/**
 * Puts a sample of a route on the wire.
 * @param sample `ids` fill the path; the content is `body`, or `event` for `holder` to sign; `raw` is sent as it is
 * @param credentials a `token`, a `holder`, both or neither
 * @param instead any of `segments`, `search`, `bytes` and `headers`, already encoded
 */
export function wireOf(route: string, sample, { token, holder }, instead = {}) {
  const [method, pattern] = route.split(' ');
  const segments = [...(instead.segments ?? (sample.ids ?? []).map(encodeURIComponent))];
  const search = instead.search ?? String(new URLSearchParams(sample.query));
  const content = contentOf(sample);
  const bytes = instead.bytes ?? (content && Buffer.from(JSON.stringify(content)));
  return {
    method,
    path:
      pattern.replace(
        /\{\w+\}|\*/g,
        (name) => segments.shift() ?? (name === '*' ? 'no/such/route' : randomUUID()),
      ) + (search && `?${search}`),
    headers: {
      ...(bytes && { 'content-type': 'application/json' }),
      ...(token && bearer(token)),
      ...(sample.event && holder && { 'writ-signature': signatureOf(holder, bytes) }),
      ...(sample.event && sample.raw && { 'writ-request': bytes.toString('base64url') }),
      ...sample.headers,
      ...instead.headers,
    },
    body: sample.raw ?? bytes,
  };
}

/** Unlike fetch, it leaves the path as it is. An answer that breaks off is an error. */
export async function exchange(url: string, { body, ...options }) {
  const response = await new Promise((resolve, reject) =>
    request(url, options, resolve).on('error', reject).end(body),
  );
  return { status: response.statusCode, type: response.headers['content-type'], text: await text(response) };
}

/** Works through the items a few at a time, and keeps their order. */
export async function mapFew(items, work, atOnce = 12) {
  const results = [];
  const queue = items.entries();
  const worker = async () => {
    for (const [index, item] of queue) results[index] = await work(item);
  };
  await Promise.all(Array.from({ length: atOnce }, worker));
  return results;
}

/** The answers that are not as they should be, each with its route. */
export async function wrongAnswers(calls, send, isRight) {
  const answers = await mapFew(calls, send);
  return calls.flatMap((call, index) => {
    const { status, text } = answers[index];
    return isRight(answers[index], call) ? [] : `${call.route}: ${status} ${text.slice(0, 300)}`;
  });
}
