import { expect, it } from '@jest/globals';
import {
  correlate,
  NO_INTAKE,
  redactRecord,
  withGrants,
  SENSITIVE_KINDS,
  toTime,
  withIntent,
} from '#contracts';
import { canonicalJson, digestBytes, digestJson, leafHash, salted } from '#crypto';
import {
  aChange,
  adding,
  aDossier,
  aGrant,
  keyring,
  NOW,
  signers,
  uuid,
} from '../../../../test/support/fixtures.js';
import { tampered } from '../../../../test/support/tampered.js';
import { verifyEvidence } from './evidence.js';

/** A redacted export, with one sealed intent and one that waits for its approval. */
function anExport() {
  const held = (intentId) => aDossier({ tool: { category: 'delete' } }, { decision: { intentId } });
  const ended = adding(adding(adding(held(uuid(100)), 'approval'), 'revalidation'), 'outcome');
  const waiting = held(uuid(101));
  const { intent, decision, entries, summaries, intentId: id } = ended;
  const { tenant } = decision;
  const all = [...entries, ...summaries];
  const record = correlate(
    intent.payload,
    decision,
    new Map(entries.map(({ digest, document }) => [digest, document])),
  );
  const content = redactRecord(withGrants(record, () => aGrant()));
  const [grant, filing] = [signers.grants.sign(aChange('grant', aGrant())), { id }];
  const leaf = canonicalJson({
    ...{ schema: 'writ.leaf.v1', tenant, log: 'records', index: 0, id, previous: null },
    ...{ content: digestJson(content), filing: digestJson(filing), grants: [digestBytes(grant.payload)] },
    documents: [
      { kind: 'intent', digest: salted(decision.salt, decision.intentDigest) },
      ...all.map(({ digest, document: { kind } }) => ({ kind, digest })),
    ],
  });
  const signed = (schema, fields) => signers.audit.sign({ schema, tenant, at: toTime(NOW), ...fields });
  const root = leafHash(leaf).toString('base64');
  return [
    {
      ...{ type: 'head', schema: 'writ.evidence.v1', redacted: true },
      checkpoint: signed('writ.checkpoint.v1', { log: 'records', treeSize: 1, root, last: id }),
      intake: signed('writ.intake.v1', [id, waiting.intentId].reduce(withIntent, NO_INTAKE)),
    },
    {
      ...{ type: 'entry', content, filing, grants: [grant] },
      leaf: { payload: leaf, signature: signers.audit.signBytes(leaf) },
      documents: all.flatMap((each) => (SENSITIVE_KINDS.includes(each.document.kind) ? [] : each.signed)),
    },
    { type: 'open', summary: waiting.summaries[0].signed },
    { type: 'end' },
  ];
}

const lines = JSON.parse(JSON.stringify(anExport()));

const isProved = (given) =>
  verifyEvidence(
    given.map((line) => JSON.stringify(line)),
    { keys: keyring.jwks, now: NOW },
  ).then(
    ({ faults, unproved }) => faults.length + unproved.length === 0,
    () => false,
  );

it('proves a redacted export while an approval waits', async () => expect(await isProved(lines)).toBe(true));

it('proves no redacted export of which any one part was changed or left out', async () => {
  const copies = [...tampered(lines)];
  const missed = [];
  for (const [where, copy] of copies) if (await isProved(copy)) missed.push(where);
  expect(copies.length).toBeGreaterThan(200);
  expect(missed).toEqual([]);
});
