import { z } from 'zod';
import { Jwks, SERVICES, toTime, type Service } from '#contracts';
import { generateKey, generateMasterKey, NamedJwk, publicPart, SigningJwk } from '#crypto';
import type { DataDirectory } from './data-directory.js';

type Name = Service | 'keyring' | 'master' | 'sealing' | 'voucher' | 'issuer' | 'gateway' | 'passwords';

export const keyFile = (name: Name): string => `keys/${name}.json`;

/** In a local stack, known by its issuer's key, each key is marked as for development, so that production refuses it. */
export function writeKey(directory: DataDirectory, name: Name, content: object): void {
  directory.write(keyFile(name), {
    ...content,
    ...(directory.has(keyFile('issuer')) && { development: true }),
  });
}

/** `replaces` is the previous voucher's public key, which the keyring still names until `publishKeys` runs. */
export const VoucherFile = NamedJwk.extend({ next: NamedJwk.optional(), replaces: z.string().optional() });

/**
 * Writes the public keys into the keyring. A key that no file has any more stays there, marked as retired.
 * A prepared signing key is listed before it signs. A prepared encryption key (`sealing`) is not, because
 * credentials encrypts to the last one listed.
 */
export function publishKeys(directory: DataDirectory): void {
  const signing = SERVICES.flatMap((service) => {
    const file = directory.read(keyFile(service), SigningJwk);
    return [file, ...(file.next ? [file.next] : [])].map((key) => ({ ...key, use: 'sig', service }));
  });
  const sealing = { ...directory.read(keyFile('sealing'), NamedJwk), use: 'enc', service: 'dispatch' };
  const voucher = directory.read(keyFile('voucher'), VoucherFile);
  // The schema keeps only the public members.
  const current = Jwks.parse({
    keys: [...signing, sealing],
    voucherKey: publicPart(voucher),
  });
  const known = directory.has(keyFile('keyring')) ? directory.read(keyFile('keyring'), Jwks) : undefined;
  if (known?.voucherKey && ![voucher.x, voucher.replaces].includes(known.voucherKey.x))
    throw new Error(
      `${directory.path(keyFile('voucher'))} is not the keyring's voucherKey. Restore that file.`,
    );
  const retired = (known?.keys ?? [])
    .filter(({ kid }) => !current.keys.some((key) => key.kid === kid))
    .map((key) => ({ ...key, retiredAt: key.retiredAt ?? toTime(Date.now()), key_ops: [] }));
  writeKey(directory, 'keyring', { ...current, keys: [...retired, ...current.keys] });
}

/** Makes the keys that production needs and the directory lacks, and publishes them. */
export async function ensureServiceKeys(directory: DataDirectory): Promise<void> {
  for (const name of ['master', 'gateway'] as const) {
    if (!directory.has(keyFile(name))) writeKey(directory, name, generateMasterKey());
  }
  for (const name of [...SERVICES, 'sealing', 'voucher'] as const) {
    if (!directory.has(keyFile(name)))
      writeKey(directory, name, await generateKey(name === 'sealing' ? 'X25519' : 'Ed25519'));
  }
  publishKeys(directory);
}

/** `ensureServiceKeys`, and the keys that only a local stack has. */
export async function ensureKeys(directory: DataDirectory): Promise<void> {
  if (!directory.has(keyFile('passwords'))) directory.write(keyFile('passwords'), generateMasterKey());
  if (!directory.has(keyFile('issuer'))) directory.write(keyFile('issuer'), await generateKey());
  await ensureServiceKeys(directory);
}
