import type { KeyObject } from 'node:crypto';
import { LRUCache } from 'lru-cache';
import type { z } from 'zod';
import { LiveFile } from '#config';
import {
  decodeText,
  InvalidInput,
  messageOf,
  orInvalid,
  parseOwnJson,
  toTime,
  validate,
  type Jwks,
  type Service,
  type Signed,
} from '#contracts';
import { coveredBy } from './batch-signature.js';
import { readSignature, type Signature } from './jws.js';
import { importPublicKey } from '../keys.js';

export interface NamedKey {
  kid: string;
  key: KeyObject;
}

/** This keyring cannot tell a record from a forgery yet. The record must wait, for it might be a revocation. */
export class KeyringBehind extends Error {
  override readonly name = 'KeyringBehind';
}

interface ListedKey {
  service: Service;
  key: KeyObject;
  /** Infinity for a key that is in use. */
  retiredAt: number;
}

function importKeys(jwks: Jwks) {
  const signers = new Map<string, ListedKey>();
  let sealingKey: NamedKey | undefined;
  for (const jwk of jwks.keys) {
    const key = importPublicKey(jwk);
    const retiredAt = jwk.retiredAt === undefined ? Infinity : Date.parse(jwk.retiredAt);
    if (jwk.use === 'sig') signers.set(jwk.kid, { service: jwk.service, key, retiredAt });
    else if (jwk.service === 'dispatch') sealingKey = { kid: jwk.kid, key };
  }
  const newest = new Map(Array.from(signers, ([kid, { service }]) => [service, kid]));
  const superseded = new Set(
    [...signers].flatMap(([kid, { service, retiredAt }]) =>
      newest.get(service) === kid && retiredAt === Infinity ? [] : kid,
    ),
  );
  const voucherKey = jwks.voucherKey && importPublicKey(jwks.voucherKey);
  return { jwks, signers, superseded, sealingKey, voucherKey };
}

/** The services' public keys. Only a listed key is trusted. A voucher just tells a new key from a stranger's. */
export class Keyring {
  readonly #verified = new LRUCache<string, Service>({ max: 20_000 });
  readonly #file: LiveFile<Jwks> | undefined;
  #keys: ReturnType<typeof importKeys>;

  constructor(source: Jwks | LiveFile<Jwks>) {
    this.#file = source instanceof LiveFile ? source : undefined;
    this.#keys = importKeys(source instanceof LiveFile ? source.read() : source);
  }

  get jwks(): Jwks {
    return this.#keys.jwks;
  }

  /**
   * The key that credentials are encrypted to: the newest of dispatch's `WRIT_SEALING_KEY_FILE`, which is listed
   * last.
   */
  get sealingKey(): NamedKey {
    if (!this.#keys.sealingKey) throw new Error('The keyring lists no sealing key for dispatch.');
    return this.#keys.sealingKey;
  }

  /** The signing keys that are retired, or that have a next key. */
  get superseded(): ReadonlySet<string> {
    return this.#keys.superseded;
  }

  isRetired(kid: string): boolean {
    return (this.#keys.signers.get(kid)?.retiredAt ?? Infinity) < Infinity;
  }

  knows(kid: string): boolean {
    return this.#keys.signers.has(kid);
  }

  /**
   * Reads the keyring's file again, if it has changed.
   * @throws KeyringBehind, and keeps the keys that it had
   */
  refresh(): void {
    try {
      const jwks = this.#file?.read() ?? this.jwks;
      if (jwks === this.jwks) return;
      this.#keys = importKeys(jwks);
      this.#verified.clear();
    } catch (error) {
      throw new KeyringBehind(`The keyring cannot be read: ${messageOf(error)}`);
    }
  }

  /** Like `refresh`, for a reader that can go on with the keys that it has. */
  follow(): void {
    if (this.#file && this.#file.readOrLast() !== this.jwks) this.refresh();
  }

  /** Until when this signature counts: its key's retirement or, if the next key signed too, that key's. */
  retirementOf(payload: string | Buffer, given: string | undefined): number {
    if (this.superseded.size === 0) return Infinity;
    const signature = orInvalid(() => readSignature(given?.split('~')[0]));
    const signer = signature instanceof InvalidInput ? undefined : this.#keys.signers.get(signature.kid);
    if (!signer || signature instanceof InvalidInput) return Infinity;
    if (signer.retiredAt === Infinity || signature.successor === undefined) return signer.retiredAt;

    const second = orInvalid(() => readSignature(signature.successor));
    if (second instanceof InvalidInput) return signer.retiredAt;
    const next = this.#keys.signers.get(second.kid);
    const counts =
      next?.service === signer.service && second.isValid(coveredBy(payload, given).bytes, next.key);
    return counts ? Math.max(signer.retiredAt, next.retiredAt) : signer.retiredAt;
  }

  /**
   * @param at when these bytes are known to have existed, by a clock that the signer does not control
   * @throws InvalidInput if their key was retired by then
   */
  requireInTime(payload: string | Buffer, given: string | undefined, at: number): void {
    const retiredAt = this.retirementOf(payload, given);
    if (at >= retiredAt) throw new InvalidInput(`it came after its key was retired, at ${toTime(retiredAt)}`);
  }

  /**
   * The service that signed these bytes, even with a retired key. For a new record, call `requireInTime` too.
   * A document or a batch that was seen lately is not verified twice.
   * @throws InvalidInput for a forgery, and KeyringBehind
   */
  signerOf(payload: string | Buffer, given: string | undefined, digestOfPayload?: string): Service {
    const { jws, bytes, name } = coveredBy(payload, given, digestOfPayload);
    const memo = `${name} ${jws ?? ''}`;
    const known = this.#verified.get(memo);
    if (known) return known;

    const signature = readSignature(jws);
    const signer = this.#find(signature);
    if (!signature.isValid(bytes, signer.key))
      throw new InvalidInput('its signature does not match its content');
    this.#verified.set(memo, signer.service);
    return signer.service;
  }

  /**
   * The content of a bus record or a stored text, which only these services may sign.
   * @throws InvalidInput, and KeyringBehind
   */
  readFrom<Schema extends z.ZodType>(
    authors: Service | readonly Service[],
    schema: Schema,
    record: Signed | { value: Buffer | null; signature?: string | undefined },
  ): z.output<Schema> {
    const payload = 'value' in record ? record.value : record.payload;
    if (payload === null) throw new InvalidInput('the record has no value');
    const signer = this.signerOf(payload, record.signature);
    if (![authors].flat().includes(signer)) throw new InvalidInput(`${signer} may not sign this record`);
    return validate(schema, parseOwnJson(typeof payload === 'string' ? payload : decodeText(payload)));
  }

  #find(signature: Signature): ListedKey {
    // This needs no rate limit against forgeries: reading an unchanged file costs less than checking a signature.
    if (!this.knows(signature.kid)) this.refresh();
    const { signers, voucherKey } = this.#keys;
    const signer = signers.get(signature.kid);
    if (signer) return signer;
    if (voucherKey && signature.isVouchedBy(voucherKey))
      throw new KeyringBehind(`The keyring does not list Writ's key ${signature.kid}. Update it.`);
    throw new InvalidInput("it is signed with a key that is not one of Writ's");
  }
}
