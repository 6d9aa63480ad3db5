import { decodeText, Erased, InvalidInput, parseOwnJson, validate } from '#contracts';
import type { Keyring } from '#crypto';

/** Reads a record of the topic `erased`. @throws InvalidInput */
export function verifyErased(
  { value, signature }: { value: Buffer | null; signature?: string | undefined },
  keyring: Keyring,
): Erased {
  if (!value || keyring.signerOf(value, signature) !== 'audit')
    throw new InvalidInput('only audit may say what is erased');
  return validate(Erased, parseOwnJson(decodeText(value)));
}
