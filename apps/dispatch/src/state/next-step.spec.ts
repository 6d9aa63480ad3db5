import { describe, expect, it } from '@jest/globals';
import { HOUR, reason, toTime } from '#contracts';
import { adding, aDossier, anAuthority, aRevocation, NOW, uuid } from '../../../../test/support/fixtures.js';
import { checksOf } from '../attempts/checks.js';
import { nextStep } from './next-step.js';
import { ROUNDS } from './retries.js';

const WRITE = { category: 'write' };
const KEYED = { ...WRITE, idempotency: { header: 'Idempotency-Key' } };
const WITH_LOOKUP = { ...WRITE, idempotency: { header: 'Idempotency-Key', lookup: '/by-key/{key}' } };

const revocations = [aRevocation('grant', uuid(1))];
const DEADLINE = { bundle: { rules: [{ id: 'soon', then: 'oblige', obligations: { deadline: '1s' } }] } };
const expired = { expiresAt: toTime(NOW) };
const refused = { refusal: reason('credential_unavailable', 'No such secret.') };

function stepOf({ tool = WRITE, doubt, issuance, now = NOW, awaitsIssuance = false, ...world }) {
  const state = {
    phase: doubt ? 'in doubt' : 'unsent',
    credential: awaitsIssuance ? 'awaited' : { ciphertext: null },
    doubt: doubt && {
      reason: reason('response_lost', 'Lost.'),
      since: NOW,
      round: 0,
      lookedUp: false,
      ...doubt,
    },
  };
  const dossier = adding(aDossier({ tool }), 'issuance', issuance);
  const step = nextStep(state as never, checksOf(dossier, new Map(), anAuthority({ tool, ...world }), now));
  return step.kind === 'give up' ? step.ending.status : step.kind;
}

describe('the next step', () => {
  it.each([
    ['send', 'all is well', {}],
    ['deny', 'the grant is revoked', { revocations }],
    ['deny', 'the grant is revoked and the issuance has expired', { revocations, issuance: expired }],
    ['deny', 'there is no credential', { issuance: refused }],
    ['renew', 'the issuance has expired', { issuance: expired }],
  ])('before any request is %s when %s', (step, _, given) => expect(stepOf(given)).toBe(step));

  it.each([
    ['failed', 'it is a read', { tool: {} }],
    ['unknown', 'there is no idempotency key', {}],
    ['send', 'there is a key', { tool: KEYED }],
    ['unknown', 'the downstream took the request', { tool: KEYED, doubt: { isTaken: true } }],
    ['unknown', 'the key has run out', { tool: KEYED, doubt: { since: NOW - HOUR } }],
    ['unknown', 'the key could run out during the call', { tool: KEYED, doubt: { since: NOW - HOUR + 1 } }],
    ['unknown', 'the rounds are used up', { tool: KEYED, doubt: { round: ROUNDS } }],
    ['unknown', 'the grant is revoked', { tool: KEYED, revocations }],
    ['unknown', 'an obliged deadline has passed', { tool: KEYED, ...DEADLINE, now: NOW + 1000 }],
    ['look up', 'that has passed and there is a lookup', { tool: WITH_LOOKUP, ...DEADLINE, now: NOW + 1000 }],
    ['unknown', 'the tool has changed', { tool: KEYED, bundle: { tools: [] } }],
    ['unknown', 'there is no credential', { tool: KEYED, issuance: refused }],
    ['renew', 'the issuance has expired', { tool: KEYED, issuance: expired }],
    ['unknown', 'no issuance came in time', { tool: KEYED, awaitsIssuance: true, now: NOW + HOUR }],
    ['look up', 'there is a lookup', { tool: WITH_LOOKUP }],
    ['look up', 'there is a lookup and the grant is revoked', { tool: WITH_LOOKUP, revocations }],
    ['send', 'the lookup found nothing', { tool: WITH_LOOKUP, doubt: { lookedUp: true } }],
    [
      'wait',
      'it found nothing and the grant is revoked',
      { tool: WITH_LOOKUP, doubt: { lookedUp: true }, revocations },
    ],
  ])('in doubt is %s when %s', (step, _, given) => expect(stepOf({ doubt: {}, ...given })).toBe(step));
});
