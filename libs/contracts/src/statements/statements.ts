import canonicalize from 'canonicalize';
import type { ConsentTerms } from '../approvals/consents.js';
import type { Notice } from '../approvals/notices.js';

/** Who says yes. */
export interface Speaker {
  tenant: string;
  user: string;
}

/** What one yes is to. An approval's `id` is its intent's, which no service but `policy` chooses. */
export interface Subject {
  kind: Notice['kind'] | 'consent';
  id: string;
  fingerprint: string;
}

export async function digestText(text: string): Promise<string> {
  const bytes = new Uint8Array(await crypto.subtle.digest('SHA-256', new TextEncoder().encode(text)));
  return `sha256:${[...bytes].map((byte) => byte.toString(16).padStart(2, '0')).join('')}`;
}

export const digestValue = (value: object): Promise<string> => digestText(canonicalize(value) ?? '');

export const digestStatement = ({ tenant, user }: Speaker, { kind, id, fingerprint }: Subject) =>
  digestValue({ schema: 'writ.statement.v1', tenant, user, kind, id, fingerprint, answer: 'yes' });

/** The terms that can tell a call's amount or arguments. They are signed by this digest, so that they can be redacted. */
export const digestBounds = ({ limits, when, salt }: Pick<ConsentTerms, 'limits' | 'when' | 'salt'>) =>
  digestValue({ limits, when, salt });

/**
 * A consent or a plan is signed by the terms of its record in the authority log, which is all that dispatch has.
 * A plan's epochs are left out: the person is not shown them, and a plan ends with its grant.
 * @param boundsDigest only for terms whose bounds are redacted
 */
export async function subjectOfConsent(
  terms: Omit<ConsentTerms, 'epochs'> & Partial<Pick<ConsentTerms, 'epochs'>>,
  boundsDigest?: string,
): Promise<Subject> {
  const { id, kind, principal, holder, grant, proposer, resources, hours, grounded, expiresAt } = terms;
  // Terms that were stored without a salt were signed with their bounds in the open.
  const bounds = boundsDigest ?? (terms.salt === undefined ? undefined : await digestBounds(terms));
  const signed = {
    ...{ principal, holder, grant, proposer, resources, hours, grounded, expiresAt },
    tools: terms.tools.map(({ name, version }) => ({ name, version })),
    epochs: kind === 'plan' ? undefined : terms.epochs,
    ...(bounds === undefined ? { limits: terms.limits, when: terms.when } : { bounds }),
  };
  return { kind: kind === 'plan' ? 'plan' : 'consent', id, fingerprint: await digestValue(signed) };
}
