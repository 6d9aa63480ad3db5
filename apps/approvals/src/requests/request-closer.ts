import { Injectable } from '@nestjs/common';
import { AuthorityView } from '#authority-log';
import { LIMITS, toTime, type Reason, type Vote } from '#contracts';
import { Signer } from '#crypto';
import type { Transaction } from '#database';
import type { VerifiedDossier } from '#dossier';
import { Events } from '#service';
import { Deliveries } from '../channels/deliveries.js';
import { releaseQuota } from '../prompts/prompt-quota.js';
import { displayOf } from './display.js';
import { RequestRow } from './request.entity.js';
import { eventOf, lapseOf, requestNotice, type Lapse, type Request } from './request.js';

type Closing =
  | { status: 'approved' }
  | { status: 'rejected'; reason: Reason; by: Vote; feedback: string | undefined }
  | Lapse;

/** What an approval document says of the call, whether people or a consent answered for it. */
export const approvalOf = (held: VerifiedDossier, now: number) => ({
  kind: 'approval' as const,
  at: toTime(now),
  fingerprint: held.fingerprint,
  // A consent fell short only if a person was asked after all.
  display: displayOf(held.effect, {
    ...held.decision,
    hasConsent: held.entries.some(({ document }) => document.kind === 'prompt'),
  }),
  expiresAt: toTime(now + LIMITS.dispatchWindow),
});

/** The one way out of `pending`. The caller holds the row's lock, so each request yields one approval document. */
@Injectable()
export class RequestCloser {
  constructor(
    private readonly signer: Signer,
    private readonly events: Events,
    private readonly view: AuthorityView,
    private readonly deliveries: Deliveries,
  ) {}

  /** Closes a pending request that can no longer be approved, and says why. */
  async closeIfLapsed(tx: Transaction, request: Request, now: number): Promise<string | undefined> {
    if (request.row.status !== 'pending') return undefined;
    await this.view.of(request.row.tenant).catalog.prepare(request.dossier.effect.tool);
    const lapse = lapseOf(request, this.view.of(request.row.tenant), now);
    if (lapse) await this.close(tx, request, lapse, now);
    return lapse?.reason.message;
  }

  async close(tx: Transaction, request: Request, closing: Closing, now: number): Promise<void> {
    const { row, dossier: held } = request;
    const { status } = closing;
    row.status = status;
    await tx.writeAll(RequestRow, [row], 'replace');
    await releaseQuota(tx, row.id);
    await this.deliveries.enqueue(tx, [requestNotice(request, this.view.of(row.tenant), now)]);

    const rejection = closing.status === 'rejected' && { rejectedBy: closing.by, feedback: closing.feedback };
    const approval = { ...approvalOf(held, now), id: row.id, status, approvers: row.votes, ...rejection };
    const dossier = held.append(approval, this.signer);
    tx.emit(
      this.events.event(
        { topic: 'approvals', tenant: row.tenant },
        `writ.approval.${status}.v1`,
        `${row.id}/${status}`,
        eventOf(request),
      ),
    );
    if (closing.status === 'approved') tx.emit(this.events.handOn('approved', { dossier }));
    else this.deny(tx, dossier, closing.reason, now);
  }

  /** Ends a held intent, whether or not it came to a request. */
  deny(tx: Transaction, held: VerifiedDossier, reason: Reason, now: number): void {
    const outcome = { kind: 'outcome', at: toTime(now), sequence: 1, status: 'denied', reason } as const;
    tx.emit(this.events.handOn('ended', { dossier: held.append(outcome, this.signer) }));
  }
}
