import { randomUUID } from 'node:crypto';
import { about, ADMIN, list, mark, named, POLICY_ADMIN, posted, route, withReason } from './entry.js';

const AUDITORS = ['auditor', 'auditor-sensitive'];
const BUNDLE_READERS = ['policy-admin', 'auditor'];
const CREDENTIAL_READERS = ['admin', 'policy-admin', 'auditor'];
const PAST = '2020-01-01T00:00:00Z';
const SEARCH = ['from', 'to', 'intentId', 'principal', 'task', 'grant', 'tool', 'reason'];
const RECORD_SEARCH = [...SEARCH, 'requestId', 'resource', 'status', 'tag'];
const bossAnswer = ({ digest }) => ({ body: { digest, comment: 'Seen.' }, by: 'boss' });
const credentialRevocation = async (t) => ({ kind: 'secret', id: await t.secret(), reason: t.mark });

export const ADMINISTRATION = {
  'GET /v1/secrets': list(POLICY_ADMIN),
  'PUT /v1/secrets/:name': named(
    POLICY_ADMIN,
    (t) => t.secret(),
    (t) => ({ value: 'sk_other', destination: t.world.shop.url }),
  ),
  'GET /v1/secrets/:name/oauth': about(POLICY_ADMIN, mark),
  'PUT /v1/secrets/:name/oauth': named(
    POLICY_ADMIN,
    (t) => t.name(),
    ({ issuer: { issuer }, world }) => ({
      value: 'cs_other',
      destination: issuer,
      tokenDestinations: [world.shop.url],
      endpoints: [issuer],
    }),
  ),
  'GET /v1/credentials/tokens': route('anyone', () => ({
    query: { txn: randomUUID(), digest: `sha256:${'0'.repeat(64)}` },
  })),
  'GET /v1/credentials/shared': list(CREDENTIAL_READERS),
  'POST /v1/credentials/revocations': posted(['admin', 'policy-admin'], credentialRevocation, {
    elsewhere: 404,
  }),
  'GET /v1/credentials/revocations': list(CREDENTIAL_READERS),
  'GET /v1/credentials/revocations/:id': about(CREDENTIAL_READERS, async (t) =>
    t.make('POST /v1/credentials/revocations', { body: await credentialRevocation(t) }),
  ),
  'POST /v1/connections': posted('person', () => ({ connector: 'drive' }), {
    elsewhere: 404,
    isShared: true,
  }),
  'POST /v1/connections/finish': posted(
    'person',
    async (t) => ({ callbackUrl: await t.callbackUrl('chat') }),
    { elsewhere: 404, isSpent: true },
  ),
  'GET /v1/connections': list('person', 'connector', 'user'),
  'GET /v1/connections/:id': about('person', (t) => t.connection),
  'DELETE /v1/connections/:id': about('person', (t) => t.connect('wiki'), withReason),

  'GET /v1/audit/records': list(AUDITORS, ...RECORD_SEARCH),
  'GET /v1/audit/records/:intentId': about(AUDITORS, (t) => t.ended.intentId),
  'GET /v1/audit/records/:intentId/proof': about(AUDITORS, (t) => t.ended.intentId),
  'GET /v1/audit/changes': list(AUDITORS, 'from', 'to', 'kind', 'id', 'by'),
  'GET /v1/audit/checkpoint': route(AUDITORS, undefined, { filters: ['log'] }),
  'GET /v1/audit/consistency': route(AUDITORS, () => ({ query: { from: '1' } }), { filters: ['log'] }),
  'GET /v1/audit/evidence': route(AUDITORS, undefined, { filters: ['log', 'redacted'] }),
  'GET /v1/audit/export': route(AUDITORS, undefined, { filters: [...RECORD_SEARCH, 'format'] }),
  'GET /v1/audit/statistics': route(
    AUDITORS,
    () => ({ query: { from: new Date(Date.now() - 3_600_000).toISOString() } }),
    { filters: [...RECORD_SEARCH, 'per'] },
  ),
  'GET /v1/audit/alerts': list([...AUDITORS, 'operator'], ...SEARCH),
  'GET /v1/audit/dead-letters': list([...AUDITORS, 'operator']),
  'POST /v1/audit/replays': posted([...AUDITORS, 'policy-admin'], () => ({
    from: PAST,
    to: '2999-01-01T00:00:00Z',
    bundle: { rules: [{ id: 'none', when: 'true', then: 'deny' }] },
  })),
  'GET /v1/audit/retention': route([...AUDITORS, 'admin']),
  'PUT /v1/audit/retention': posted(ADMIN, () => ({ keep: '500d' })),
  'POST /v1/audit/erasures': posted(ADMIN, () => ({ principal: 'rep' })),

  'GET /v1/bundle': route(POLICY_ADMIN),
  'GET /v1/bundles': list(BUNDLE_READERS),
  'GET /v1/bundles/:version': about(BUNDLE_READERS, () => '2'),
  'GET /v1/bundles/:version/differences': about(BUNDLE_READERS, () => '2', undefined, { filters: ['from'] }),
  'POST /v1/bundles/:version/rollback': about(POLICY_ADMIN, () => '2'),
  'GET /v1/bundles/proposals': list(BUNDLE_READERS, 'status'),
  'GET /v1/bundles/proposals/:id': about(BUNDLE_READERS, (t) => t.proposal()),
  'POST /v1/bundles/proposals/:id/reject': about(POLICY_ADMIN, (t) => t.proposal(), bossAnswer),
  'POST /v1/bundles/proposals/:id/confirm': about(POLICY_ADMIN, (t) => t.proposal(), bossAnswer, {
    isLast: true,
  }),
  'PUT /v1/bundle': posted(POLICY_ADMIN, (t) => t.bundle(), { isLast: true }),
};
