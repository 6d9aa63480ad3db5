import {
  EnvelopeDecrypter,
  EnvelopeEncrypter,
  generateKey,
  importPrivateKey,
  importPublicKey,
  publicPart,
  Secret,
} from '#crypto';

const secret = new Secret('correct hörse');

async function newKey() {
  const jwk = await generateKey('X25519');
  const [to, own] = [importPublicKey(publicPart(jwk)), importPrivateKey(jwk)].map((key) => ({
    kid: jwk.kid,
    key,
  }));
  return { to, own, decrypter: new EnvelopeDecrypter(() => own) };
}

test('envelopes share a content key, and each opens only whole and for its own context', async () => {
  const [{ to, decrypter }, encrypter] = [await newKey(), new EnvelopeEncrypter()];
  const [first, second] = [
    await encrypter.encrypt(secret, to, 'a'),
    await encrypter.encrypt(secret, to, 'a'),
  ];
  const [key, content] = first.split('~');
  expect(second.split('~')[0]).toBe(key);
  expect(second).not.toBe(first);
  expect((await decrypter.open(second, 'a')).reveal()).toBe(secret.reveal());
  await expect(decrypter.open(first, 'b')).rejects.toThrow('unable to authenticate');
  await expect(decrypter.open(`${key}~${content.slice(0, -4)}`, 'a')).rejects.toThrow(
    'unable to authenticate',
  );
  await expect(decrypter.open(`${key}~${content.slice(0, 24)}`, 'a')).rejects.toThrow('tag length');
});

test('a new sealing key is used at once, and the old one cannot open what is encrypted to it', async () => {
  const [old, next, encrypter] = [await newKey(), await newKey(), new EnvelopeEncrypter()];
  await old.decrypter.open(await encrypter.encrypt(secret, old.to, 'a'), 'a');
  const envelope = await encrypter.encrypt(secret, next.to, 'a');
  await expect(old.decrypter.open(envelope, 'a')).rejects.toThrow('decryption operation failed');
  expect((await next.decrypter.open(envelope, 'a')).reveal()).toBe(secret.reveal());
});

test('a key that was missing is asked for again', async () => {
  const [{ to, own }, keys] = [await newKey(), []];
  const decrypter = new EnvelopeDecrypter(() => {
    if (keys.length === 0) throw new Error('not yet');
    return keys[0];
  });
  const envelope = await new EnvelopeEncrypter().encrypt(secret, to, 'a');
  await expect(decrypter.open(envelope, 'a')).rejects.toThrow('not yet');
  keys.push(own);
  expect((await decrypter.open(envelope, 'a')).reveal()).toBe(secret.reveal());
});
