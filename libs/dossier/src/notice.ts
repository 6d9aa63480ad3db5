import type { z } from 'zod';
import { decodeText, Erased, InvalidInput, parseOwnJson, validate, type Service } from '#contracts';
import type { Keyring } from '#crypto';

/** A signed message that is not a dossier, and that only one service may send. */
export interface NoticeKind<Content> {
  schema: z.ZodType<Content>;
  author: Service;
  /** Ends the sentence "only {author} may…", for a forged record's dead letter. */
  may: string;
}

export const ERASED: NoticeKind<Erased> = { schema: Erased, author: 'audit', may: 'say what is erased' };

/** @throws InvalidInput */
export function verifyNotice<Content>(
  { value, signature }: { value: Buffer | null; signature?: string | undefined },
  { schema, author, may }: NoticeKind<Content>,
  keyring: Keyring,
): Content {
  if (!value || keyring.signerOf(value, signature) !== author)
    throw new InvalidInput(`only ${author} may ${may}`);
  return validate(schema, parseOwnJson(decodeText(value)));
}
