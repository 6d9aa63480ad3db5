import { Injectable } from '@nestjs/common';
import { MoreThan } from 'typeorm';
import { AuthorityView, receive } from '#authority-log';
import { CancellationRequest, LIMITS, Problem, type ApprovalItem, type Cancellation } from '#contracts';
import { Keyring } from '#crypto';
import { Database, type Transaction } from '#database';
import { defaultApprover, isReason, liveChainOf } from '#domain';
import { closed } from '#prompts';
import { Events, found, type Person, type SignedBytes } from '#service';
import { RequestCloser } from '../requests/request-closer.js';
import { RequestRow } from '../requests/request.entity.js';
import { itemOf, readRequest, type Request } from '../requests/request.js';
import { ArrivalRow, requestKeyOf } from './arrival.entity.js';
import { cancelledBy, noteCancellation } from './cancellations.js';

const FOR_UPDATE = { mode: 'pessimistic_write' } as const;

/** Takes back a call that awaits approval. Cancelling twice is the same as cancelling once. */
@Injectable()
export class CancellationsService {
  constructor(
    private readonly database: Database,
    private readonly view: AuthorityView,
    private readonly keyring: Keyring,
    private readonly closer: RequestCloser,
    private readonly events: Events,
  ) {}

  /** By the grant that proposed the call, or one above it. */
  async byWorkload(bytes: SignedBytes): Promise<Cancellation> {
    const { grant, request } = await receive(bytes, CancellationRequest, this.view);
    const chain = liveChainOf(grant, this.view.of(grant.tenant), Date.now());
    if (isReason(chain)) throw new Problem('forbidden', chain.message);
    const { tenant, actor: by } = grant;
    const { requestId } = request.data;
    const requestKey = requestKeyOf(grant, requestId);

    return this.database.transaction(async (tx) => {
      await tx.lock([requestKey]);
      const createdAt = MoreThan(new Date(Date.now() - LIMITS.requestMemory));
      const arrival = await tx.manager.findOneBy(ArrivalRow, { requestKey, createdAt });
      if (!arrival) {
        if (await noteCancellation(tx, requestKey, grant.id)) {
          const after = { grant: grant.id };
          tx.emit(
            this.events.change({ tenant, by, kind: 'cancellation', id: requestId, action: 'noted', after }),
          );
        }
        return { requestId, status: 'noted' };
      }

      if (!arrival.chain.includes(grant.id))
        throw new Problem(
          'forbidden',
          'Only the grant that proposed a call, or one above it, can cancel it.',
        );
      if (arrival.answer === 'consented') throw closed('The call', 'approved', 'A consent answered for it.');
      if (arrival.answer === 'refused') throw new Problem('not_pending', 'The call is denied already.');
      if (arrival.answer === 'asked') {
        const row = await tx.manager.findOne(RequestRow, {
          where: { intentId: arrival.id },
          lock: FOR_UPDATE,
        });
        await this.#cancel(tx, readRequest(found(row, 'approval request'), this.keyring), by);
      }
      return { requestId, status: 'cancelled', intentId: arrival.id };
    });
  }

  /** By the principal, or a service's owner, even when the request is for others to answer. */
  async byPerson(person: Person, id: string): Promise<ApprovalItem> {
    const { tenant, user } = person;
    const authority = this.view.of(tenant);
    return this.database.transaction(async (tx) => {
      const row = await tx.manager.findOne(RequestRow, { where: { tenant, id }, lock: FOR_UPDATE });
      const request = readRequest(found(row, 'approval request'), this.keyring);
      if (defaultApprover(request.dossier.effect, authority) !== user)
        throw new Problem('forbidden', 'Only the person on whose behalf it was asked can cancel it.');
      await this.#cancel(tx, request, user);
      return itemOf(request, person, authority);
    });
  }

  async #cancel(tx: Transaction, request: Request, by: string): Promise<void> {
    const { tenant, id, status, intentId } = request.row;
    if (status === 'cancelled') return;
    if (status !== 'pending') throw closed('The request', status);
    await this.closer.close(tx, request, { status: 'cancelled', reason: cancelledBy(by) }, await tx.now());
    tx.emit(
      this.events.change({ tenant, by, kind: 'approval', id, action: 'cancelled', after: { intentId } }),
    );
  }
}
