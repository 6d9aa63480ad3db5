import { createCipheriv, createDecipheriv, createSecretKey, randomBytes, type KeyObject } from 'node:crypto';
import { LRUCache } from 'lru-cache';
import { MINUTE } from '#contracts';
import type { NamedKey } from '../signing/keyring.js';
import { headingOf, encrypt, decrypt } from './encryption.js';
import { Secret } from './secret.js';

// A key agreement for each credential would cost more than the rest of its issuance. So an envelope is a content key,
// made and wrapped once a minute, and the text under that key with its own nonce and context:
// `wrappedKey~nonce|tag|text`.

const CIPHER = 'aes-256-gcm';
const [NONCE, TAG] = [12, 16];
const KEY_CONTEXT = 'content key';

interface ContentKey {
  key: KeyObject;
  wrapped: Promise<string>;
}

export class EnvelopeEncrypter {
  readonly #keys = new LRUCache<NamedKey, ContentKey>({
    max: 1,
    ttl: MINUTE,
    memoMethod(to) {
      const bytes = randomBytes(32);
      return {
        key: createSecretKey(bytes),
        wrapped: encrypt(new Secret(bytes.toString('base64')), to, KEY_CONTEXT),
      };
    },
  });

  /** It opens only for the same `context`. */
  async encrypt(secret: Secret<string>, to: NamedKey, context: string): Promise<string> {
    const [{ key, wrapped }, nonce] = [this.#keys.memo(to), randomBytes(NONCE)];
    const cipher = createCipheriv(CIPHER, key, nonce).setAAD(Buffer.from(context));
    const text = [cipher.update(secret.reveal(), 'utf8'), cipher.final()];
    return `${await wrapped}~${Buffer.concat([nonce, cipher.getAuthTag(), ...text]).toString('base64url')}`;
  }
}

export class EnvelopeDecrypter {
  readonly #keys = new LRUCache<string, Promise<KeyObject>>({
    max: 100,
    ttl: 2 * MINUTE,
    memoMethod: (wrapped) => this.#decrypt(wrapped),
  });

  /** @param keyFor gives the private key with that id, or throws */
  constructor(private readonly keyFor: (kid: string) => NamedKey) {}

  async open(envelope: string, context: string): Promise<Secret<string>> {
    const [wrapped = '', content = ''] = envelope.split('~');
    const key = await this.#keys.memo(wrapped).catch((error: unknown) => {
      this.#keys.delete(wrapped);
      throw error;
    });
    const bytes = Buffer.from(content, 'base64url');
    const decipher = createDecipheriv(CIPHER, key, bytes.subarray(0, NONCE), { authTagLength: TAG })
      .setAAD(Buffer.from(context))
      .setAuthTag(bytes.subarray(NONCE, NONCE + TAG));
    return new Secret(
      Buffer.concat([decipher.update(bytes.subarray(NONCE + TAG)), decipher.final()]).toString(),
    );
  }

  async #decrypt(wrapped: string): Promise<KeyObject> {
    const secret = await decrypt(wrapped, this.keyFor(headingOf(wrapped).kid), KEY_CONTEXT);
    return createSecretKey(secret.reveal(), 'base64');
  }
}
