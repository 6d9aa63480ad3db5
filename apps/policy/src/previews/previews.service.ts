import { Injectable } from '@nestjs/common';
import type { z } from 'zod';
import { AuthorityView, LeakScreen, receiveUnscreened } from '#authority-log';
import {
  HOUR,
  PreviewRequest,
  toMilliseconds,
  toTime,
  type Grant,
  type Preview,
  type ReasonCode,
} from '#contracts';
import { Database, purge } from '#database';
import { assess, combine, consentsFor, effectForWorkload, exposureByDeclaration } from '#domain';
import { Lifecycle, type SignedBytes } from '#service';
import { awaitRequests } from '../grounding/requests.js';
import { isMcpPreview, lastTryOf } from '../intents/mcp-tries.js';
import { requestKeyOf } from '../intents/candidate.js';
import { takenKeys } from '../intents/request-ids.js';
import { loadSituations } from '../intents/situations.js';
import { keepPreview, Salts } from './salts.js';

/** Whoever is denied for one of these learns nothing about the tool. */
const HIDDEN: ReasonCode[] = [
  'outside_authority',
  'revoked',
  'grant_expired',
  'principal_inactive',
  'agent_inactive',
  'risk_signalled',
  'grant_not_started',
];

@Injectable()
export class PreviewsService {
  constructor(
    private readonly database: Database,
    private readonly view: AuthorityView,
    private readonly screen: LeakScreen,
    lifecycle: Lifecycle,
  ) {
    lifecycle.every(HOUR, () => purge(database, 'previews', 'expires_at < $1', 0));
  }

  /** What the same intent would get now. Nothing is executed or marked, and only the fingerprint is kept. */
  async preview(bytes: SignedBytes): Promise<Preview> {
    const received = await receiveUnscreened(bytes, PreviewRequest, this.view);
    const { grant, request } = received;
    if (!isMcpPreview(request.id)) return this.#preview(received);
    // The gateway has no bundle, so this is where it learns which tool a safe name stands for.
    const { data } = request;
    const tool = this.view.of(grant.tenant).catalog.names.resolve(data.tool) ?? data.tool;
    return {
      ...(await this.#preview({ ...received, request: { ...request, data: { ...data, tool } } })),
      tool,
    };
  }

  async #preview(received: { grant: Grant; request: z.infer<typeof PreviewRequest> }): Promise<Preview> {
    const { grant, request } = received;
    const leak = await this.screen.report(grant, request);
    await awaitRequests(this.database, this.view, [grant]);
    await this.view.of(grant.tenant).catalog.prepare(request.data.tool);
    return this.database.transaction(async (tx) => {
      const isTaken = (await takenKeys(tx, [requestKeyOf(grant, request.id)])).size > 0;
      const { situationOf } = await loadSituations(tx, this.view, [received], () => request.data);
      const stored = situationOf(received, await tx.now());
      const exposure = combine([stored.exposure, exposureByDeclaration(request.data.untrustedSources)]);
      const situation = { ...stored, exposure };
      const { authority, now } = situation;
      const named = request.data.fingerprint;
      const salts = await Salts.load(tx, [grant.task], named === undefined ? [] : [named]);
      const assessment = assess(request.data, situation, salts.of(grant.task, named));
      const { effect, fingerprint, verdict, reason, decidedBy, risk, requirements, obligations } = assessment;
      if (leak) return { verdict: 'deny', reason: leak.reason, decidedBy: { layer: 'intent' }, isTaken };
      // Before any `await`, because the view may change meanwhile, and this must use the bundle that the effect came
      // from.
      const shown = effect && effectForWorkload(effect, request.data.arguments, authority);
      const lastTry = await lastTryOf(tx, grant, request);
      if (!effect || !fingerprint || HIDDEN.includes(reason.code))
        return { verdict, reason, decidedBy, isTaken, lastTry };
      if (verdict === 'deny')
        return { effect: shown, fingerprint, verdict, reason, decidedBy, isTaken, lastTry };

      const expiresAt = now + toMilliseconds(authority.catalog.bundle.previews.validFor);
      await keepPreview(tx, assessment, expiresAt);
      const hasConsent =
        verdict === 'require_approval' && consentsFor(requirements, effect, situation).length > 0;
      return {
        effect: shown,
        fingerprint,
        verdict,
        reason,
        decidedBy,
        risk,
        obligations: { ...obligations },
        targets: situation.targets,
        hasConsent,
        expiresAt: toTime(expiresAt),
        isTaken,
        lastTry,
      };
    });
  }
}
