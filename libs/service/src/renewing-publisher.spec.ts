import { expect, it } from '@jest/globals';
import type { Message } from '#bus';
import { Jwks, toTime } from '#contracts';
import { generateKey, Keyring, readSignature, Signer } from '#crypto';
import { renewingPublisher } from './renewing-publisher.js';

const [old, current, foreign] = [await generateKey(), await generateKey(), await generateKey()];
const keyring = new Keyring(
  Jwks.parse({
    keys: [
      { ...old, use: 'sig', service: 'policy', retiredAt: toTime(0) },
      { ...foreign, use: 'sig', service: 'grants', retiredAt: toTime(0) },
      { ...current, use: 'sig', service: 'policy' },
    ],
  }),
);
const signatureBy = (key, value = '{}') => new Signer(key, key.kid).signBytes(value);

async function signerOf(message: Omit<Message, 'topic'>): Promise<string | undefined> {
  const sent: Message[] = [];
  const bus = { publish: (messages: Message[]) => (sent.push(...messages), Promise.resolve([])) };
  const keys = { keyring, signer: new Signer(current, current.kid), follow: () => undefined };
  await renewingPublisher(bus, 'policy', keys).publish([{ topic: 'topic', ...message }]);
  expect(sent).toMatchObject([{ value: message.value }]);
  return sent[0]?.signature && readSignature(sent[0].signature).kid;
}

it('signs again only what its own retired key really signed', async () => {
  expect(await signerOf({ value: '{}', signature: signatureBy(old) })).toBe(current.kid);
  expect(await signerOf({ value: '[]', signature: signatureBy(old) })).toBe(old.kid);
  expect(await signerOf({ value: '{}', signature: signatureBy(foreign) })).toBe(foreign.kid);
});

it('signs around a document under a retired key, and not for a payload that quotes one', async () => {
  const document = JSON.stringify({ payload: '{}', signature: signatureBy(foreign) });
  expect(await signerOf({ value: document })).toBe(current.kid);
  expect(await signerOf({ value: JSON.stringify({ payload: document }) })).toBeUndefined();
});
