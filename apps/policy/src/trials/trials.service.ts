import { randomUUID } from 'node:crypto';
import { Injectable } from '@nestjs/common';
import { AuthorityView, LeakScreen } from '#authority-log';
import { leakOf, Problem, type Reason, type Trial, type TrialRequest } from '#contracts';
import { Database } from '#database';
import { assess, consentsFor, deny, draftGrant, meterKey, overLimit, type Ruling } from '#domain';
import { Events } from '#service';
import { Spending } from '#stage';
import { loadSituations } from '../intents/situations.js';

const trialOf = ({
  verdict,
  reason,
  decidedBy,
  risk,
  requirements,
  obligations,
  observed,
  observedRules,
}: Ruling): Trial => ({
  verdict,
  reason,
  decidedBy,
  risk,
  requirements,
  obligations,
  observed,
  observedRules,
});

/** Decides on a call as an intent would be decided. Nothing is sent, asked, marked or spent. */
@Injectable()
export class TrialsService {
  constructor(
    private readonly database: Database,
    private readonly view: AuthorityView,
    private readonly screen: LeakScreen,
    private readonly spending: Spending,
    private readonly events: Events,
  ) {}

  async run(tenant: string, request: TrialRequest): Promise<Trial> {
    const leak = await this.#leakIn(tenant, request);
    if (leak) return trialOf(deny(leak, 'intent'));

    const { user, agent, tool, purpose, attributes, exposure } = request;
    const authority = this.view.of(tenant);
    await authority.catalog.prepare(tool);
    const integration = request.integration ?? authority.catalog.bundle.integrations[0]?.id ?? '';
    const now = Date.now();
    const grant = draftGrant(
      {
        ...{ id: randomUUID(), task: randomUUID(), tenant, integration, purpose, attributes },
        principal: user,
        actor: agent,
        permissions: authority.user(user)?.permissions ?? [],
        maxEffect: 'high_impact',
      },
      authority,
      now,
    );
    const call = { tool, arguments: request.arguments, untrustedSources: [] };
    const asker = { grant };
    const { situationOf } = await this.database.transaction((tx) =>
      loadSituations(tx, this.view, [asker], () => call),
    );
    const situation = { ...situationOf(asker, now), exposure: { ...exposure, sources: [] } };
    const { effect, ...ruling } = assess(call, situation);

    const used = await this.spending.of(ruling.charges);
    if (ruling.charges.some((charge) => !used.has(meterKey(charge))))
      throw new Problem(
        'unavailable',
        'A limit applies, and how much of it is used is not known. Try again.',
      );
    const final = overLimit(ruling.charges, (charge) => used.get(meterKey(charge)) ?? 0n) ?? ruling;
    if (!effect) return trialOf(final);
    const { destination, resources, money } = effect;
    const hasConsent =
      final.verdict === 'require_approval' && consentsFor(final.requirements, effect, situation).length > 0;
    return { ...trialOf(final), effect: { destination, resources, money }, hasConsent };
  }

  /** It raises an alert as a real call does, or trials would let someone test guesses at a secret unseen. */
  async #leakIn(tenant: string, request: TrialRequest): Promise<Reason | undefined> {
    const label = await (await this.screen.detectorOf(tenant)).find(Buffer.from(JSON.stringify(request)));
    if (label === undefined) return undefined;
    const { reason, alert } = leakOf('a trial', label);
    await this.database.transaction((tx) =>
      tx.emit(this.events.alert(tenant, `leak/${randomUUID()}`, { reason: alert })),
    );
    return reason;
  }
}
