import fc from 'fast-check';
import { InvalidInput } from '#contracts';
import { generateKey, readSignature, Signer } from '#crypto';
import { keyring, SEEDED, signers } from '../../../../test/support/fixtures.js';

const batchOf = (count, signer = signers.policy) =>
  Array.from({ length: count }, (_, n) => signer.signInBatch(JSON.stringify({ n })));
const jwsOf = ({ signature }) => signature.split('~')[0];

test('each document of a batch verifies alone, and under no signature but its own', () => {
  fc.assert(
    fc.property(fc.integer({ min: 2, max: 70 }), fc.nat(), fc.nat(), (count, one, other) => {
      const batch = batchOf(count);
      const [{ payload, signature }, neighbour] = [batch[one % count], batch[other % count]];
      expect(new Set(batch.map(jwsOf)).size).toBe(Math.ceil(count / 32));
      expect(keyring.signerOf(payload, signature)).toBe('policy');
      if (neighbour.payload !== payload)
        expect(() => keyring.signerOf(payload, neighbour.signature)).toThrow(InvalidInput);
    }),
    { ...SEEDED, numRuns: 60 },
  );
});

test('a document that is alone gets a plain JWS', () => {
  const [{ payload, signature }] = batchOf(1);
  expect(signature).toBe(signers.policy.signBytes(payload));
});

test('a changed document, salt or path is refused, even once the batch is known', () => {
  const [{ payload, signature }] = batchOf(4);
  const [jws, salt, path] = signature.split('~');
  keyring.signerOf(payload, signature);
  for (const forged of [
    ['{"n":9}', signature],
    [payload, jws],
    [payload, [jws, '0'.repeat(36), path].join('~')],
    [payload, [jws, salt, path.slice(44)].join('~')],
    [payload, [jws, salt, path.replace(/^r/, 'l')].join('~')],
    [payload, [jws, salt, path + path].join('~')],
  ])
    expect(() => keyring.signerOf(...forged)).toThrow(InvalidInput);
});

test("a stranger's batch is refused, and a workload cannot sign in batches", async () => {
  const [{ payload, signature }] = batchOf(2, new Signer(await generateKey(), signers.policy.kid));
  expect(() => keyring.signerOf(payload, signature)).toThrow('does not match');
  expect(() => readSignature(signature)).toThrow('not a detached JWS');
});
