import type { BusChannel, Handover, Intent, SignedIntent, WritClient } from '#client';
import { MINUTE, type ApprovalItem, type Progress, type Reply } from '#contracts';
import { findApproval } from '../find-approval.js';
import type { LocalTenant } from '../local-tenant.js';
import type { Billing } from './billing.js';
import { USER } from './demo-tenant.js';
import { claim, say } from './narration.js';

/** The steps that the scenes share. Each line is printed from what Writ answered or what billing saw. */
export class Tour {
  constructor(
    readonly tenant: LocalTenant,
    readonly user: WritClient,
    readonly billing: Billing,
    readonly channel: BusChannel,
  ) {}

  /** @param answer left out, the intent must not ask for approval */
  ask(
    { grant, workload }: Handover,
    intent: Intent,
    answer?: (request: ApprovalItem) => Promise<void>,
    signed: SignedIntent = workload.sign(intent),
  ): Promise<Reply> {
    say(grant.actor, `${intent.tool} ${JSON.stringify(intent.arguments)}`);
    const onPending = async ({ intentId }: Progress): Promise<void> => {
      const request = await findApproval(this.user, intentId);
      say('writ', `asks for approval: ${request.display.title}`);
      if (!answer) throw new Error('This call should need no approval.');
      await answer(request);
    };
    return workload.send(signed, { via: this.channel, onPending, timeout: MINUTE });
  }

  async approve({ id, fingerprint }: ApprovalItem): Promise<void> {
    const { status } = await this.user.approve(id, { fingerprint, comment: 'Approved by the demo.' });
    claim('The approval', status, 'approved');
    say(USER, `approves ${fingerprint.slice(0, 19)}… (a demo account)`);
  }

  /** Tells what reached billing during a scene. */
  async watchBilling<Value>(
    expected: { requests?: number; payments: string[] },
    scene: () => Promise<Value>,
  ): Promise<Value> {
    const { billing } = this;
    const before = { requests: billing.arrivals, entries: billing.ledger.length };
    const value = await scene();
    const requests = billing.arrivals - before.requests;
    const entries = billing.ledger.slice(before.entries);

    const written = entries.map(({ id, currency, amount }) => `${id} (${currency} ${amount})`).join(', ');
    say(
      'billing',
      `got ${requests} request${requests === 1 ? '' : 's'}; new in its ledger: ${written || 'nothing'}`,
    );
    claim(
      "Billing's new payments",
      entries.map(({ amount }) => amount),
      expected.payments,
    );
    if (expected.requests !== undefined) claim("Billing's requests", requests, expected.requests);
    return value;
  }
}
