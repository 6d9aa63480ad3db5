import { hash, randomUUID } from 'node:crypto';
import { SignJWT } from 'jose';
import type { JsonObject } from '#contracts';
import { importPrivateKey, PrivateJwk, publicPart } from '../keys.js';

interface DpopRequest {
  method: string;
  url: URL;
  /** The access token that goes with the proof. */
  token?: string | undefined;
  /** The server's latest `DPoP-Nonce`. */
  nonce?: string | undefined;
}

/** An RFC 9449 proof for one request, by a private P-256 or Ed25519 key. */
export function dpopProof(key: JsonObject, { method, url, token, nonce }: DpopRequest): Promise<string> {
  const { kid, ...jwk } = PrivateJwk.parse(key);
  return new SignJWT({
    htm: method,
    htu: url.origin + url.pathname,
    ath: token === undefined ? undefined : hash('sha256', token, 'base64url'),
    nonce,
  })
    .setProtectedHeader({ typ: 'dpop+jwt', alg: jwk.kty === 'EC' ? 'ES256' : 'EdDSA', jwk: publicPart(jwk) })
    .setJti(randomUUID())
    .setIssuedAt()
    .sign(importPrivateKey(jwk));
}
