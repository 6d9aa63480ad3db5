import { sign, verify, type KeyObject } from 'node:crypto';
import { promisify } from 'node:util';
import { LRUCache } from 'lru-cache';
import { z } from 'zod';
import { InvalidInput, orInvalid, parseOwnJson, type Signed } from '#contracts';
import { MOST_IN_BATCH, signTogether } from './batch-signature.js';
import { digestBytes } from '../digest.js';
import { importPrivateKey, type PrivateJwk } from '../keys.js';

// Detached JWS (RFC 7515 appendix F) straight on node:crypto, which is synchronous and costs half of WebCrypto.

const Header = z.object({
  alg: z.enum(['EdDSA', 'Ed25519', 'ES256']),
  kid: z.string().min(1).max(256),
  voucher: z.unknown().optional(),
  successor: z.unknown().optional(),
  crit: z.never().optional(),
  b64: z.never().optional(),
});

/** A signer's header is the same in each of its signatures. */
const headers = new LRUCache<string, { header: z.infer<typeof Header> | undefined }>({
  max: 10_000,
  memoMethod: (encoded) => ({
    header: Header.safeParse(orInvalid(() => parseOwnJson(Buffer.from(encoded, 'base64url').toString())))
      .data,
  }),
});

const verifyAsync = promisify(verify);

const encode = (bytes: string | Buffer): string => Buffer.from(bytes).toString('base64url');
const signingInput = (header: string, payload: string | Buffer): Buffer =>
  Buffer.from(`${header}.${encode(payload)}`);
const hashFor = (key: KeyObject): string | null => (key.asymmetricKeyType === 'ec' ? 'sha256' : null);

const vouchedText = (kid: string): Buffer => Buffer.from(`writ.voucher.v1 ${kid}`);

/** Says that this kid is one of Writ's, to a reader whose keyring does not list it yet. */
export const vouchFor = (kid: string, voucherKey: PrivateJwk): string =>
  encode(sign(null, vouchedText(kid), importPrivateKey(voucherKey)));

type VouchedJwk = PrivateJwk & {
  voucher?: string | undefined;
  next?: (VouchedJwk & { kid: string }) | undefined;
};

interface Unsigned {
  payload: string;
  digest: string;
  signature?: string | undefined;
}

export class Signer {
  #key!: KeyObject;
  #names!: { alg: string; kid: string };
  #voucher: string | undefined;
  #header!: string;
  #successor: Signer | undefined;
  readonly #batch: Unsigned[] = [];

  constructor(jwk: VouchedJwk, kid: string) {
    this.use(jwk, kid);
  }

  get kid(): string {
    return this.#names.kid;
  }

  /**
   * Signs with this key from now on. Its `next` key signs too, inside the header, so that the signature outlives the
   * rotation even if this replica is the last to hear of it.
   */
  use(jwk: VouchedJwk, kid: string): void {
    this.#key = importPrivateKey(jwk);
    this.#names = { alg: jwk.kty === 'EC' ? 'ES256' : 'EdDSA', kid };
    this.#voucher = jwk.voucher;
    this.#header = this.#headerWith(undefined);
    this.#successor = jwk.next && new Signer(jwk.next, jwk.next.kid);
  }

  /** A detached JWS over exactly these bytes. */
  signBytes(payload: string | Buffer): string {
    const header = this.#successor ? this.#headerWith(this.#successor.signBytes(payload)) : this.#header;
    return `${header}..${this.#signatureOver(header, payload)}`;
  }

  #headerWith(successor: string | undefined): string {
    return encode(JSON.stringify({ ...this.#names, voucher: this.#voucher, successor }));
  }

  /** A compact JWT. Its claims must not be readable as a document, an event or a change. */
  signJwt(typ: string, claims: object): string {
    const header = encode(JSON.stringify({ ...this.#names, typ }));
    const payload = JSON.stringify(claims);
    return `${header}.${encode(payload)}.${this.#signatureOver(header, payload)}`;
  }

  #signatureOver(header: string, payload: string | Buffer): string {
    return encode(
      sign(hashFor(this.#key), signingInput(header, payload), { key: this.#key, dsaEncoding: 'ieee-p1363' }),
    );
  }

  sign(value: object): Signed {
    const payload = JSON.stringify(value);
    return { payload, signature: this.signBytes(payload) };
  }

  /**
   * For what only a `Keyring` will verify. The signature is made when it is first read, in one batch with
   * every other that is still unread. So read none until the last document of a batch is made.
   */
  signInBatch(payload: string, digest = digestBytes(payload)): Signed {
    if (this.#batch.length === MOST_IN_BATCH) this.#signBatch();
    const member: Unsigned = { payload, digest };
    this.#batch.push(member);
    const read = (): string => member.signature ?? (this.#signBatch(), read());
    return {
      payload,
      get signature() {
        return read();
      },
    };
  }

  #signBatch(): void {
    const batch = this.#batch.splice(0);
    const signatures =
      batch.length === 1
        ? batch.map(({ payload }) => this.signBytes(payload))
        : signTogether(
            batch.map(({ digest }) => digest),
            (text) => this.signBytes(text),
          );
    for (const [index, member] of batch.entries()) member.signature = signatures[index];
  }
}

export interface Signature {
  kid: string;
  /** A JWS over the same bytes by the signer's next key, which nothing has checked. */
  successor: string | undefined;
  isValid(payload: string | Buffer, key: KeyObject): boolean;
  /** The same on Node's thread pool, for a batch that can use another core. */
  isValidAsync(payload: string | Buffer, key: KeyObject): Promise<boolean>;
  isVouchedBy(voucherKey: KeyObject): boolean;
}

/** @throws InvalidInput */
export function readSignature(jws: string | undefined): Signature {
  if (jws === undefined) throw new InvalidInput('the writ-signature header is missing');
  const [, encoded, signature] = /^([\w-]{1,2000})\.\.([\w-]{86})$/.exec(jws) ?? [];
  if (encoded === undefined || signature === undefined) {
    throw new InvalidInput('the writ-signature header is not a detached JWS (header..signature)');
  }
  const { header } = headers.memo(encoded);
  if (!header) {
    throw new InvalidInput(
      'the signature needs a kid and an alg of EdDSA, Ed25519 or ES256, and no crit or b64',
    );
  }
  const fits = (key: KeyObject): boolean =>
    key.asymmetricKeyType === (header.alg === 'ES256' ? 'ec' : 'ed25519');
  const toCheck = (payload: string | Buffer, key: KeyObject) =>
    [
      hashFor(key),
      signingInput(encoded, payload),
      { key, dsaEncoding: 'ieee-p1363' },
      Buffer.from(signature, 'base64url'),
    ] as const;
  return {
    kid: header.kid,
    successor: typeof header.successor === 'string' ? header.successor : undefined,
    isVouchedBy: (voucherKey) =>
      typeof header.voucher === 'string' &&
      verify(null, vouchedText(header.kid), voucherKey, Buffer.from(header.voucher, 'base64url')),
    isValid: (payload, key) => fits(key) && verify(...toCheck(payload, key)),
    isValidAsync: async (payload, key) => fits(key) && (await verifyAsync(...toCheck(payload, key))),
  };
}
