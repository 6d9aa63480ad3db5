import { randomUUID } from 'node:crypto';
import { Inject, Injectable } from '@nestjs/common';
import { AuthorityLog, AuthorityView } from '#authority-log';
import {
  LIMITS,
  Problem,
  toMilliseconds,
  toTime,
  type Consent,
  type ConsentDraft,
  type ConsentItem,
  type ConsentQuery,
  type ConsentRequest,
  type ConsentTerms,
  type Page,
  type Reviewed,
  type Revocation,
} from '#contracts';
import { digestBounds, subjectOfConsent } from '#contracts/statements';
import { digestBytes, Signer } from '#crypto';
import { byTime, Database, mapPage, paginate, type Transaction } from '#database';
import { needsOf } from '#domain';
import { assertSpeaksFor, fitApprover, proveYes } from '#prompts';
import { ENVIRONMENT, Events, found, hasRole, type Person, type ServiceEnvironment } from '#service';
import { PlanRow } from '../plans/plan.entity.js';
import { consentItemOf } from './consent-item.js';
import { refuse, scopeOf, unmatchedInScope } from './consent-scope.js';
import { ConsentRow, newConsentRow } from './consent.entity.js';
import { forTrail } from './for-trail.js';

const tooMany = (who: string, limit: number): Problem =>
  new Problem('limit_exceeded', `${who} may have ${limit} standing consents. Withdraw one first.`);

const visibleTo = (person: Person) => ({
  tenant: person.tenant,
  ...(hasRole(person, 'admin') ? {} : { givenBy: person.user }),
});

const forgetAt = ({ expiresAt }: Consent): string => toTime(Date.parse(expiresAt) + LIMITS.retention);

@Injectable()
export class ConsentsService {
  constructor(
    private readonly database: Database,
    private readonly view: AuthorityView,
    private readonly log: AuthorityLog,
    private readonly events: Events,
    private readonly signer: Signer,
    @Inject(ENVIRONMENT) private readonly environment: ServiceEnvironment,
  ) {}

  /** The terms that the consent would have, for a passkey to sign. Nothing is stored. */
  draft({ tenant, user }: Person, request: ConsentRequest): ConsentDraft {
    const { principal = user, limits, hours, grounded, when } = request;
    const authority = this.view.of(tenant);
    // Only the person who would otherwise be asked can say yes in advance.
    const giver = fitApprover(user, authority, 'consent_refused').epoch;
    assertSpeaksFor(user, principal, authority, 'consent_refused');
    const agent = authority.agent(request.agent);
    if (!agent?.active) throw refuse(`There is no active agent ${request.agent}.`);

    const latest = Date.now() + toMilliseconds(request.expiresIn);
    const { id, expiresAt } = request.draft ?? { id: randomUUID(), expiresAt: toTime(latest) };
    if (Date.parse(expiresAt) <= Date.now() || Date.parse(expiresAt) > latest + LIMITS.requestLead)
      throw refuse('draft.expiresAt must be in the future, and within expiresIn. Make a new draft.');
    // Ed25519 signs the same text alike each time, so every replica derives this salt, and nobody else can.
    // The caller chooses the id, so the salt is theirs alone: otherwise a draft would tell anyone another's salt.
    const salt = digestBytes(this.signer.sign({ saltOfConsent: id, tenant, user }).signature).slice(-32);
    const { tools, resources } = scopeOf({ ...request, salt }, authority);
    const terms: ConsentTerms = {
      id,
      kind: 'standing',
      principal,
      holder: agent.id,
      tools,
      resources,
      limits,
      hours,
      grounded,
      when,
      salt,
      epochs: { giver, agent: agent.epoch },
      expiresAt,
    };
    return { terms, needs: needsOf(user, { kind: 'consent', tools }, authority) };
  }

  /** When this resolves, the consent answers for the next call. */
  async create(person: Person, request: ConsentRequest): Promise<Reviewed<ConsentItem>> {
    const { tenant, user, authentication } = person;
    const authority = this.view.of(tenant);
    const { terms, needs } = this.draft(person, request);
    const subject = await subjectOfConsent(terms);
    const [assertion] = await proveYes(person, [subject], { assertion: request.assertion, needs }, authority);
    const consent: Consent = {
      ...terms,
      givenBy: user,
      authentication,
      createdAt: toTime(Date.now()),
      assertion,
    };
    const row = await this.database.transaction(async (tx) => {
      await this.#assertRoom(tx, person);
      if (request.draft) await this.#assertUnused(tx, tenant, terms.id);
      return this.give(tx, tenant, consent);
    });
    return { ...consentItemOf(row, authority), unmatched: unmatchedInScope(request, terms, authority) };
  }

  async give(tx: Transaction, tenant: string, body: Consent): Promise<ConsentRow> {
    const { id, givenBy } = body;
    const row = newConsentRow(tenant, { ...body, boundsDigest: await digestBounds(body) });
    await tx.writeAll(ConsentRow, [row]);
    await this.publish(tx, row);
    tx.emit(
      this.events.change({
        tenant,
        by: givenBy,
        kind: 'consent',
        id,
        action: 'given',
        after: forTrail(row.body),
      }),
    );
    return row;
  }

  /** Appends the consent to the authority log, which puts it into force. */
  publish(tx: Transaction, { tenant, id, givenBy: by, body }: ConsentRow): Promise<void> {
    return this.log.append(tx, {
      kind: 'consent',
      tenant,
      id,
      version: 1,
      by,
      forgetAt: forgetAt(body),
      body,
    });
  }

  /** When this resolves, for the first time or again, no revalidation that starts later accepts the consent. */
  withdraw(person: Person, which: { id: string; kind?: 'plan' }, reason: string): Promise<Revocation> {
    const { tenant, user: by } = person;
    return this.database.transaction(async (tx) => {
      const row = found(
        await tx.manager.findOne(ConsentRow, {
          where: { ...visibleTo(person), ...which },
          lock: { mode: 'pessimistic_write' },
        }),
        which.kind ? 'approved plan of yours' : 'consent of yours',
      );
      const { id } = row;
      if (!row.withdrawal) {
        const at = toTime(await tx.now());
        row.withdrawal = { id: randomUUID(), kind: 'consent', target: id, reason, by, at, lifted: false };
        await tx.writeAll(ConsentRow, [row], 'replace');
        // The money spent is left out too: it may reveal one call's amount.
        const before = { ...forTrail(row.body), spent: { calls: row.spent.calls } };
        const after = row.withdrawal;
        tx.emit(this.events.change({ tenant, by, kind: 'consent', id, action: 'withdrawn', before, after }));
      }
      const body = { ...row.withdrawal, kind: 'consent' as const };
      await this.log.append(tx, {
        kind: 'withdrawal',
        tenant,
        id: body.id,
        version: 1,
        by: body.by,
        body,
        forgetAt: forgetAt(row.body),
      });
      return body;
    });
  }

  async get(person: Person, id: string): Promise<ConsentItem> {
    const row = await this.database.manager.findOneBy(ConsentRow, { ...visibleTo(person), id });
    return consentItemOf(found(row, 'consent of yours'), this.view.of(person.tenant));
  }

  /** Newest first. */
  async list(person: Person, { kind, show, ...page }: ConsentQuery): Promise<Page<ConsentItem>> {
    const query = this.database.manager
      .createQueryBuilder(ConsentRow, 'consent')
      .where({ ...visibleTo(person), ...(kind && { kind }) });
    if (show === 'live') query.andWhere('withdrawal IS NULL AND expires_at > now()');
    const itemOf = (row: ConsentRow): ConsentItem => consentItemOf(row, this.view.of(person.tenant));
    const isShown = (row: ConsentRow): boolean => {
      const { status, mayResume } = itemOf(row);
      return (['withdrawn', 'expired', 'ended'].includes(status) && !mayResume) === (show === 'ended');
    };
    return mapPage(await paginate(query, byTime('createdAt', 'id', 'DESC'), page, show && isShown), itemOf);
  }

  /** An assertion signs one id, so it gives one consent. The log is asked too, since a restore can lose the row. */
  async #assertUnused(tx: Transaction, tenant: string, id: string): Promise<void> {
    await tx.lock([`consent ${id}`]);
    const isUsed =
      this.view.of(tenant).consent(id) !== undefined ||
      (await tx.manager.existsBy(ConsentRow, { id })) ||
      (await tx.manager.existsBy(PlanRow, { id }));
    if (isUsed) throw new Problem('conflict', `The draft ${id} has been given already. Make a new draft.`);
  }

  async #assertRoom(tx: Transaction, { tenant, user }: Person): Promise<void> {
    const { WRIT_MAX_CONSENTS_PER_PERSON: perPerson, WRIT_MAX_CONSENTS_PER_TENANT: perTenant } =
      this.environment;
    await tx.lock([`consents of ${tenant}`]);
    const [{ own, total } = { own: 0, total: 0 }] = await tx.query<{ own: number; total: number }>(
      `SELECT count(*) FILTER (WHERE given_by = $2)::int AS own, count(*)::int AS total FROM approvals.consents
       WHERE tenant = $1 AND kind = 'standing' AND withdrawal IS NULL AND expires_at > now()`,
      [tenant, user],
    );
    if (own >= perPerson) throw tooMany('One person', perPerson);
    if (total >= perTenant) throw tooMany('The tenant', perTenant);
  }
}
