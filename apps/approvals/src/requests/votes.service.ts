import { Injectable } from '@nestjs/common';
import { AuthorityView } from '#authority-log';
import {
  LIMITS,
  Problem,
  reason,
  SECOND,
  toTime,
  type ApprovalItem,
  type Vote,
  type VotesRequest,
} from '#contracts';
import { Keyring } from '#crypto';
import { Database, type Transaction } from '#database';
import { isSteppedUp, unmet } from '#domain';
import { found, type Person } from '#service';
import { closed } from '../asking/closed.js';
import { RequestCloser } from './request-closer.js';
import { RequestRow } from './request.entity.js';
import { answerableBy, isInNameOf, itemOf, lapseOf, readRequest, type Request } from './request.js';

type Count = (tx: Transaction, request: Request, vote: Vote, now: number) => Promise<void>;

const stepUp = (): Problem =>
  new Problem('step_up_required', 'Sign in again with a second factor, and approve within 5 minutes.', {
    'www-authenticate': `Bearer error="insufficient_user_authentication", error_description="MFA within 5 minutes is required", max_age="${LIMITS.stepUpAge / SECOND}"`,
  });

@Injectable()
export class VotesService {
  constructor(
    private readonly database: Database,
    private readonly view: AuthorityView,
    private readonly keyring: Keyring,
    private readonly closer: RequestCloser,
  ) {}

  approve(person: Person, body: VotesRequest): Promise<ApprovalItem[]> {
    return this.#vote(person, body, 'yes', async (tx, request, vote, now) => {
      const { row, dossier } = request;
      const authority = this.view.of(row.tenant);
      const needsStepUp = answerableBy(vote.user, request, authority).some(
        (requirement) => requirement.stepUp,
      );
      if (needsStepUp && !isSteppedUp(vote.authentication, now)) throw stepUp();

      // A person has one vote. Theirs from a session since revoked no longer counts, so they may cast it again.
      const earlier = row.votes.find(({ user }) => user === vote.user);
      if (earlier && !authority.isSignedOut(earlier.user, earlier.authentication)) {
        throw new Problem('already_approved', `You have approved ${row.id}. It waits for someone else.`);
      }
      row.votes = [...row.votes.filter((other) => other !== earlier), vote];
      if (unmet(dossier.decision.requirements, row.votes, dossier.effect, authority).length > 0)
        await tx.writeAll(RequestRow, [row], 'replace');
      else await this.closer.close(tx, request, { status: 'approved' }, now);
    });
  }

  /** One no from the principal, or from anyone who could approve, ends it. */
  reject(person: Person, body: VotesRequest): Promise<ApprovalItem[]> {
    return this.#vote(person, body, 'no', (tx, request, by, now) => {
      const why = reason(
        'approval_rejected',
        `${by.user} rejected this call. Do not send it again unless they ask.`,
      );
      return this.closer.close(tx, request, { status: 'rejected', reason: why, by }, now);
    });
  }

  /** Every vote counts, or none does. */
  async #vote(
    person: Person,
    { requests, comment }: VotesRequest,
    choice: 'yes' | 'no',
    count: Count,
  ): Promise<ApprovalItem[]> {
    const { tenant, user, authentication } = person;
    const answer = await this.database.transaction(async (tx) => {
      const rows = await tx.lockAll(
        RequestRow,
        requests.map(({ id }) => id),
      );
      const authority = this.view.of(tenant);
      const now = await tx.now();

      const open: Request[] = [];
      for (const { id, fingerprint } of requests) {
        const row = rows.get(id);
        const request = readRequest(
          found(row?.tenant === tenant ? row : null, `approval request as ${id}`),
          this.keyring,
        );
        const name = `The request ${id}`;
        const mayRefuse = choice === 'no' && isInNameOf(user, request, authority);
        if (!mayRefuse && answerableBy(user, request, authority).length === 0) {
          throw new Problem(
            'forbidden',
            `${name} is not yours to answer. An approver must be asked for, be active, and hold the permission personally.`,
          );
        }
        if (request.row.status !== 'pending') throw closed(name, request.row.status);

        // Checked here, so that expiry never depends on the sweeper. Returned, not thrown, so that the closing commits.
        const lapse = lapseOf(request, authority, now);
        if (lapse) {
          await this.closer.close(tx, request, lapse, now);
          return closed(name, lapse.status, lapse.reason.message);
        }
        if (fingerprint !== request.dossier.fingerprint)
          throw new Problem('fingerprint_mismatch', `${name} has another fingerprint. Read it again.`);
        open.push(request);
      }
      for (const request of open)
        await count(tx, request, { user, at: toTime(now), authentication, comment }, now);
      return open.map((request) => itemOf(request, person, authority));
    });
    if (answer instanceof Problem) throw answer;
    return answer;
  }
}
