import { randomUUID } from 'node:crypto';
import { Injectable } from '@nestjs/common';
import { AuthorityView } from '#authority-log';
import { LIMITS, reason, SECOND, toTime, type Issuance, type Reason } from '#contracts';
import { digestBytes, EnvelopeEncrypter, Keyring, Secret, Signer } from '#crypto';
import { Database } from '#database';
import { currentTool, isReason } from '#domain';
import type { VerifiedDossier, VerifiedMessage } from '#dossier';
import { Log } from '#service';
import { LeakGuard, type ReasonWithAlert } from '../leaks/leak-guard.js';
import type { Obtained } from '../oauth/oauth-tokens.js';
import { secretNamesOf } from '../secrets/secrets.service.js';
import type { Order } from '../tokens/claims.js';
import type { BatchMemo } from './batch-memo.js';
import { readHoldings } from './holdings.js';
import { Presenter } from './presenter.js';

/** Dispatch asks again for an issuance that has hardly more than 5 s left. */
const SHORTEST_LIFE = 6 * SECOND;
/** After so many issuances, a short-lived token is refused, or dispatch would ask for the next one for ever. */
const SHORT_TRIES = 3;

const TOO_SHORT = reason(
  'credential_unavailable',
  'The token expires too soon to be used. Ask a policy administrator to have its lifetime raised.',
);
const OUT_OF_REACH = reason(
  'credential_unavailable',
  'The credential could not be fetched before the deadline. Tell an operator.',
);

export type Issued = VerifiedMessage & Pick<ReasonWithAlert, 'alert'> & { tokens?: string[] };

export const numberOf = (dossier: VerifiedDossier): number => dossier.all('renewal').at(-1)?.number ?? 1;

/** Makes one issuance, or says in it why there is none. It stores nothing. */
@Injectable()
export class Issuer {
  readonly #envelopes = new EnvelopeEncrypter();

  constructor(
    private readonly database: Database,
    private readonly view: AuthorityView,
    private readonly guard: LeakGuard,
    private readonly presenter: Presenter,
    private readonly signer: Signer,
    private readonly keyring: Keyring,
    private readonly log: Log,
  ) {}

  /** Rejects when it should be tried again, which is never after the intent's deadline. */
  async issue(cleared: VerifiedDossier, memo: BatchMemo): Promise<Issued> {
    const [id, number] = [randomUUID(), numberOf(cleared)];
    // A renewal is honoured after the deadline too: dispatch may need it to look up what it has already sent.
    if (number === 1 && Date.now() >= cleared.deadline) return { dossier: cleared };

    const tokens: string[] = [];
    const found = await this.#obtain({ id, dossier: cleared, tokens }, memo).catch((error: unknown) => {
      if (Date.now() < cleared.deadline) throw error;
      this.log.error('a credential could not be fetched', error, { intentId: cleared.intentId });
      return OUT_OF_REACH;
    });
    const now = Date.now();
    const isTooShort = found && !isReason(found) && found.expiresAt < now + SHORTEST_LIFE;
    const answer = isTooShort && number > SHORT_TRIES ? TOO_SHORT : found;
    const [refusal, given]: [ReasonWithAlert?, Obtained?] =
      answer && isReason(answer) ? [answer, undefined] : [undefined, answer];

    const sealed =
      given &&
      (await this.#envelopes.encrypt(
        new Secret(JSON.stringify(given.credential.reveal())),
        this.keyring.sealingKey,
        id,
      ));
    const dossier = this.#append(cleared, now, given?.expiresAt ?? Infinity, {
      id,
      refusal: refusal && reason(refusal.code, refusal.message),
      credentials: given?.ids ?? [],
      token: given?.token,
      sealedDigest: sealed && digestBytes(sealed),
    });
    return { dossier, sealed, tokens, alert: refusal?.alert };
  }

  /** For an intent that is not to wait for its credential. */
  refuse(cleared: VerifiedDossier, refusal: Reason): Issued {
    return {
      dossier: this.#append(cleared, Date.now(), Infinity, { id: randomUUID(), refusal, credentials: [] }),
    };
  }

  #append(
    cleared: VerifiedDossier,
    now: number,
    credentialExpiresAt: number,
    fields: Pick<Issuance, 'id' | 'refusal' | 'credentials' | 'token' | 'sealedDigest'>,
  ): VerifiedDossier {
    return cleared.append(
      {
        kind: 'issuance',
        at: toTime(now),
        number: numberOf(cleared),
        fingerprint: cleared.fingerprint,
        audience: cleared.effect.audience,
        expiresAt: toTime(Math.min(now + LIMITS.issuanceLifetime, credentialExpiresAt)),
        ...fields,
      },
      this.signer,
    );
  }

  async #obtain(
    order: Omit<Order, 'tool'>,
    memo: BatchMemo,
  ): Promise<Obtained | ReasonWithAlert | undefined> {
    const { effect, decision } = order.dossier;
    await this.view.reach(effect.tenant, decision.authorityPosition);
    const tool = currentTool(effect, this.view.of(effect.tenant));
    if (isReason(tool)) return tool;
    const names = secretNamesOf(tool.connector);
    const holdings = await memo.once(['holdings', effect.tenant, ...names], () =>
      readHoldings(this.database, effect.tenant, names),
    );
    return (
      (await this.guard.check(effect, holdings.stamp, memo)) ??
      this.presenter.credentialFor({ ...order, tool, holdings }, memo)
    );
  }
}
