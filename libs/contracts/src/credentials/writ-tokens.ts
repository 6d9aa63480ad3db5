import { z } from 'zod';
import { HANDOUT_ACCESS } from '#connectors/schemas';
import { PublicJwk } from '../authority/grants.js';
import { Digest, JsonObject } from '../base/primitives.js';

/** A token that Writ signs for this one effect. */
export const WritAuth = z.strictObject({ kind: z.literal('writ') });

/** Each use has a `typ` of its own, so that none passes for another. */
export const TOKEN_TYPES = {
  effect: 'at+jwt',
  identity: 'writ-identity+jwt',
  handout: 'writ-handout+jwt',
} as const;
export type TokenUse = keyof typeof TOKEN_TYPES;

/** RFC 8693: the outermost is the agent that acts, and the innermost the one that the user gave the task to. */
export const Act = z.object({
  sub: z.string(),
  get act() {
    return Act.optional();
  },
});
export type Act = z.infer<typeof Act>;

export const EFFECT_DETAILS = 'urn:writ:effect';

/** An effect as RFC 9396 details. What is too large for a header is there only as its digest. */
export const EffectDetails = z.object({
  type: z.literal(EFFECT_DETAILS),
  locations: z.tuple([z.string()]),
  /** The tool's name. */
  actions: z.tuple([z.string()]),
  category: z.string(),
  fingerprint: Digest,
  resources: z.array(z.string()).optional(),
  resourcesDigest: Digest,
  arguments: JsonObject.optional(),
  argumentsDigest: Digest,
  /** The HTTP request that carries out the effect. The target is its path and query. */
  request: z.object({ method: z.string(), targetDigest: Digest, bodyDigest: Digest }).optional(),
});
export type EffectDetails = z.infer<typeof EffectDetails>;

export const WritClaims = z.object({
  iss: z.string(),
  tenant: z.string(),
  sub: z.string(),
  act: Act,
  aud: z.string(),
  /** The integration. */
  client_id: z.string(),
  scope: z.string(),
  task: z.string(),
  /** The intent's id, which stays the same when a request is sent again. */
  txn: z.string(),
  /** The issuance's id. */
  jti: z.string(),
  iat: z.int(),
  exp: z.int(),
  authorization_details: z.tuple([EffectDetails]),
});
export type WritClaims = z.infer<typeof WritClaims>;

/** `cnf` is the workload's public key (RFC 7800), with which it must sign each request. */
export const HandoutClaims = WritClaims.extend({
  access: z.enum(HANDOUT_ACCESS),
  cnf: z.object({ jwk: PublicJwk }),
});
export type HandoutClaims = z.infer<typeof HandoutClaims>;

/** A credential tool's result. `sealed` is a compact JWE that only the workload's key opens. */
export const Handout = z.object({ sealed: z.string(), audience: z.string(), expiresAt: z.string() });
export type Handout = z.infer<typeof Handout>;
