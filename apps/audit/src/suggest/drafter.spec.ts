import { describe, expect, it } from '@jest/globals';
import { ConsentRequest, toTime } from '#contracts';
import { deriveEffect, NOTHING_SPENT } from '#domain';
import { anAgent, aSituation, may, NOW, REFUND } from '../../../../test/support/fixtures.js';
import { Drafter } from './drafter.js';
import { judge } from './past-call.js';
import { Spending } from './spending.js';

const ORDER = { targets: { order: 'order' } };
const refunds = { tool: { ...REFUND, ...ORDER } };
const ended = (status, layer = 'approval') => ({
  approval: status ? { status } : null,
  outcome: { status: 'denied' },
  decisions: [{ decidedBy: { layer } }],
});
const OBSERVED = { approval: null, observed: { verdict: 'require_approval' } };

/** Unless it says otherwise, each call is grounded, was approved and succeeded. */
async function suggest(calls, world, brief = {}) {
  const { authority, grant, trackRecord } = aSituation(world);
  const spending = new Spending(async () => NOTHING_SPENT);
  const judged = calls.map(({ order = 'o-1', amount, currency, origin = 'request', erased, ...fields }) => {
    const args = { order, ...(amount && { amount }), ...(currency && { currency }) };
    const { effect } = deriveEffect(authority.catalog.tool('orders.call'), args, grant, authority);
    const decision = {
      ...{ effect, trackRecord, grant: grant.id, at: toTime(NOW), linksGrounded: true },
      exposure: { untrusted: true, nonpublic: false, sources: [] },
      targets: [{ argument: 'order', kind: 'order', origin }],
    };
    const record = {
      ...effect,
      approval: { status: 'approved' },
      outcome: { status: 'succeeded' },
      decisions: [],
      ...fields,
    };
    return () => judge(record, erased ? undefined : decision, authority, spending);
  });
  const past = [];
  for (const next of judged) past.push(await next());
  const drafter = new Drafter({
    agent: anAgent(),
    catalog: authority.catalog,
    maySeeAmounts: true,
    ...brief,
  });
  for (const visit of drafter.passes()) for (const call of past) visit(call);
  return drafter.result();
}

const aud = (amount) => ({ amount, currency: 'AUD' });
const whyOf = ({ stillAsks }) => Object.fromEntries(stillAsks.map(({ why, prompts }) => [why, prompts]));

describe('a suggestion', () => {
  it('takes its resources and its limits, for each currency, only from calls that went on', async () => {
    const suggestion = await suggest(
      [
        { amount: '10' },
        { order: 'o-2', amount: '25.50' },
        { amount: '7', currency: 'USD' },
        { order: 'o-3', amount: '900', ...ended('rejected') },
        { order: 'o-4', amount: '900', ...ended('expired') },
        { order: 'o-5', amount: '900', ...ended('cancelled') },
        { order: 'o-6', amount: '900', ...ended(undefined, 'limit') },
      ],
      refunds,
    );
    expect(suggestion).toMatchObject({ calls: 3, prompts: 3, saved: 3, stillAsks: [] });
    expect(suggestion.leftOut).toEqual({ rejected: 1, unanswered: 1, cancelled: 1, denied: 1 });
    expect(suggestion.agent.permissions).toEqual(may('order:o-1', 'order:o-2'));
    const [first, second] = suggestion.consents.map(({ request }) => ConsentRequest.parse(request));
    expect(first).toMatchObject({
      grounded: true,
      principal: 'alice',
      resources: ['order:o-1', 'order:o-2'],
    });
    expect(first.limits).toEqual({ calls: 2, each: aud('50.00'), spend: [aud('50.00')] });
    expect(second.limits.each).toEqual({ amount: '10.00', currency: 'USD' });
  });

  it('does not round a limit up over a rejected call', async () => {
    const suggestion = await suggest([{ amount: '45', ...ended('rejected') }, { amount: '30' }], refunds);
    expect(suggestion.consents).toEqual([]);
  });

  it.each([
    ['the same', { amount: '10' }, 0],
    ['the same, for all that is known', { amount: '900', erased: true }, 0],
    ['larger', { amount: '900' }, 1],
    ['not grounded', { amount: '10', origin: 'untrusted_text' }, 1],
  ])('never answers a rejected call on the same order that is %s', async (_, call, saved) => {
    const suggestion = await suggest([{ ...call, ...ended('rejected') }, { amount: '10' }], refunds);
    expect(suggestion).toMatchObject({ prompts: 1, saved, consents: { length: saved } });
  });

  it('has a wildcard only if it reaches no refused call and adds no right', async () => {
    const calls = Array.from({ length: 30 }, (_, n) => ({ order: `o-${n}`, amount: '1' }));
    const sizes = ({ agent, consents }) =>
      [agent.permissions[0], consents[0].request].map(({ resources }) => resources.length);
    const other = { order: 'other', amount: '1' };
    expect(sizes(await suggest(calls, refunds))).toEqual([1, 1]);
    expect(sizes(await suggest([...calls, { ...other, ...ended(undefined, 'limit') }], refunds))).toEqual([
      1, 1,
    ]);
    expect(sizes(await suggest([...calls, { ...other, ...ended('rejected') }], refunds))).toEqual([30, 30]);
    const agent = anAgent({ permissions: may(...calls.slice(1).map(({ order }) => `order:${order}`)) });
    const narrowed = await suggest(calls, refunds, { agent });
    expect([sizes(narrowed), narrowed.leftOut]).toEqual([[29, 29], { not_held: 1 }]);
  });

  it("marks what was only observed, and leaves out what today's rules deny", async () => {
    const rules = [{ id: 'no', when: 'args.order == "o-2"', then: 'deny' }];
    const world = { tool: { category: 'write', ...ORDER }, bundle: { rules } };
    const suggestion = await suggest([{}, OBSERVED, { ...OBSERVED, order: 'o-2' }], world);
    expect(suggestion).toMatchObject({ calls: 2, observed: 1, saved: 2, leftOut: { would_deny: 1 } });
    expect(suggestion.consents).toMatchObject([
      { calls: 2, observed: 1, request: { resources: ['order:o-1'] } },
    ]);
  });

  it.each([
    ['ungrounded', { origin: 'unseen' }, refunds, {}],
    ['amount_hidden', {}, refunds, { maySeeAmounts: false }],
    ['other_principal', {}, refunds, { principal: 'bob' }],
    ['rule', {}, { ...refunds, bundle: { rules: [{ id: 'ask', then: 'require_approval' }] } }, {}],
    ['delete', { amount: undefined }, { tool: { category: 'delete', ...ORDER } }, {}],
  ])('drafts no consent, and says why: %s', async (why, call, world, brief) => {
    const suggestion = await suggest([{ amount: '10', ...call }], world, brief);
    expect([suggestion.consents, whyOf(suggestion)]).toEqual([[], { [why]: 1 }]);
  });

  it('drafts no consent without a limit on money for a tool that takes an amount', async () => {
    const suggestion = await suggest([{}], { tool: { ...refunds.tool, category: 'write' } });
    expect([suggestion.consents, whyOf(suggestion)]).toEqual([[], { other: 1 }]);
  });

  it("counts a call that a consent answered as a prompt only if today's rules ask", async () => {
    const calls = [{ amount: '10', approval: { status: 'approved', consent: { id: 'given', limits: {} } } }];
    const ruled = { ...refunds, bundle: { rules: [{ id: 'ask', then: 'require_approval' }] } };
    expect((await suggest(calls, refunds)).prompts).toBe(0);
    expect(whyOf(await suggest(calls, ruled))).toEqual({ rule: 1 });
  });

  it("counts an erased call and a delegate's for the permissions alone", async () => {
    const calls = [
      { amount: '1', erased: true },
      { order: 'o-2', amount: '1', actor: 'helper' },
    ];
    const suggestion = await suggest(calls, refunds);
    expect(suggestion).toMatchObject({ calls: 2, erased: 1, prompts: 0, consents: [] });
    expect(suggestion.agent.permissions).toEqual(may('order:o-1', 'order:o-2'));
  });
});
