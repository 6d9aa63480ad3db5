import { z } from 'zod';
import { decodeText, InvalidInput, StageMessage, parseOwnJson, validate, type Result } from '#contracts';
import { digestBytes, type Keyring } from '#crypto';
import { VerifiedDossier } from './verified-dossier.js';

const QuickMessage = z.compile(StageMessage);

export interface VerifiedMessage {
  dossier: VerifiedDossier;
  /** The credential, encrypted to dispatch's key. */
  sealed?: string | undefined;
  result?: Result | undefined;
}

/**
 * Reads a record of an internal topic. What travels beside the dossier must be what its last document names.
 * @throws InvalidInput
 */
export function verifyMessage(value: Buffer | null, keyring: Keyring): VerifiedMessage {
  if (value === null) throw new InvalidInput('the record has no value');
  const { sealed, result, ...message } = validate(QuickMessage, parseOwnJson(decodeText(value)));
  const dossier = VerifiedDossier.verify(message.dossier, keyring);

  const last = dossier.entries.at(-1)?.document;
  if ((sealed && digestBytes(sealed)) !== (last?.kind === 'issuance' ? last.sealedDigest : undefined)) {
    throw new InvalidInput('the credential is not the one that the issuance names');
  }
  if (
    (result && dossier.digestOfResult(result)) !== (last?.kind === 'outcome' ? last.resultDigest : undefined)
  ) {
    throw new InvalidInput('the result is not the one that the outcome names');
  }
  return { dossier, sealed, result };
}
