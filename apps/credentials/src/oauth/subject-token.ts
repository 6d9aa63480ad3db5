import { randomUUID } from 'node:crypto';
import { SECOND, SUBJECT_TOKEN_TYPE, type Act, type Decision } from '#contracts';
import { Secret, type Signer } from '#crypto';
import { actOf } from '../tokens/claims.js';

const LIFETIME_SECONDS = 60;

export interface Subject {
  sub: string;
  tenant: string;
  task: string;
  act: Act | undefined;
}

/** Whom an exchanged token stands for. */
export const subjectOf = ({ principal, tenant, task, chain }: Decision): Subject => ({
  sub: principal,
  tenant,
  task,
  act: actOf(chain),
});

export function signSubject(
  subject: Subject,
  parties: { iss: string; aud: string; azp: string },
  signer: Signer,
): Secret<string> {
  const iat = Math.floor(Date.now() / SECOND);
  const claims = { ...parties, ...subject, iat, exp: iat + LIFETIME_SECONDS, jti: randomUUID() };
  return new Secret(signer.signJwt(SUBJECT_TOKEN_TYPE, claims));
}
