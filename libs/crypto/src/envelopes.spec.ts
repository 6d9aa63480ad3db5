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
  return { to, own, opener: new EnvelopeDecrypter(() => own) };
}

test('envelopes share a content key, and each opens only whole and for its own context', async () => {
  const [{ to, opener }, sealer] = [await newKey(), new EnvelopeEncrypter()];
  const [first, second] = [await sealer.encrypt(secret, to, 'a'), await sealer.encrypt(secret, to, 'a')];
  const [key, content] = first.split('~');
  expect(second.split('~')[0]).toBe(key);
  expect(second).not.toBe(first);
  expect((await opener.open(second, 'a')).reveal()).toBe(secret.reveal());
  await expect(opener.open(first, 'b')).rejects.toThrow('unable to authenticate');
  await expect(opener.open(`${key}~${content.slice(0, -4)}`, 'a')).rejects.toThrow('unable to authenticate');
  await expect(opener.open(`${key}~${content.slice(0, 24)}`, 'a')).rejects.toThrow('tag length');
});

test('a new sealing key is used at once, and the old one cannot open what is sealed to it', async () => {
  const [old, next, sealer] = [await newKey(), await newKey(), new EnvelopeEncrypter()];
  await old.opener.open(await sealer.encrypt(secret, old.to, 'a'), 'a');
  const envelope = await sealer.encrypt(secret, next.to, 'a');
  await expect(old.opener.open(envelope, 'a')).rejects.toThrow('decryption operation failed');
  expect((await next.opener.open(envelope, 'a')).reveal()).toBe(secret.reveal());
});

test('a key that was missing is asked for again', async () => {
  const [{ to, own }, keys] = [await newKey(), []];
  const opener = new EnvelopeDecrypter(() => {
    if (keys.length === 0) throw new Error('not yet');
    return keys[0];
  });
  const envelope = await new EnvelopeEncrypter().encrypt(secret, to, 'a');
  await expect(opener.open(envelope, 'a')).rejects.toThrow('not yet');
  keys.push(own);
  expect((await opener.open(envelope, 'a')).reveal()).toBe(secret.reveal());
});
