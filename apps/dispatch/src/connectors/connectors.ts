import { Injectable } from '@nestjs/common';
import { ModuleRef } from '@nestjs/core';
import { SpanKind } from '@opentelemetry/api';
import { Credential, parseOwnJson, reason } from '#contracts';
import { digestBytes, Secret } from '#crypto';
import { isWithin } from '#domain';
import { Log, traceparentOf, Tracing } from '#service';
import type { Call } from '../attempts/attempts.service.js';
import { oblige } from '../results/oblige.js';
import type { CallResult } from './connector.js';
import { refuseDestination } from './errands.js';
import { handout } from './handout.js';
import { KINDS } from './kinds.js';
import { SealingKeys } from './sealing-keys.js';

/** Opens the credential, hands the call to its kind of connector, and holds the answer to the obligations. */
@Injectable()
export class Connectors {
  constructor(
    private readonly keys: SealingKeys,
    private readonly log: Log,
    private readonly tracing: Tracing,
    private readonly modules: ModuleRef,
  ) {}

  async call(call: Call, sendBy: number): Promise<CallResult> {
    const { dossier, step } = call;
    const span = this.tracing.step(dossier.decision, step.kind, {
      kind: SpanKind.CLIENT,
      attributes: { 'writ.connector': step.tool.connector.id },
    });
    try {
      const finding = await this.#make(call, sendBy, span && traceparentOf(span));
      span?.setAttribute('writ.finding', finding.kind);
      return finding;
    } finally {
      span?.end();
    }
  }

  async #make(call: Call, sendBy: number, traceparent: string | undefined): Promise<CallResult> {
    const { dossier, step } = call;
    let credential;
    try {
      credential = await this.#open(call);
    } catch (error) {
      this.log.error('a credential cannot be opened', error, { intentId: dossier.intentId });
      return {
        kind: 'refused',
        reason: reason('credential_unavailable', 'Dispatch cannot open the credential. Tell an operator.'),
      };
    }
    const errand = {
      effect: dossier.effect,
      contents: call.contents,
      tool: step.tool,
      credential,
      idempotencyKey: dossier.intentId,
      sendBy,
      traceparent,
    };
    const { definition, connector } = step.tool;
    if (credential && !isWithin(credential.reveal().destination, connector.baseUrl)) {
      return refuseDestination("The connector lies outside its credential's destination.");
    }
    const kind = definition.credential
      ? handout
      : this.modules.get(KINDS[connector.kind].connector, { strict: false });
    const finding = await (step.kind === 'send' ? kind.send(errand) : kind.lookUp?.(errand));
    if (!finding) throw new RangeError(`A ${connector.kind} connector cannot look anything up.`);
    return oblige(finding, step.obligations, definition);
  }

  async #open({ row: { sealed }, step: { issuance } }: Call): Promise<Secret<Credential> | undefined> {
    if (issuance.sealedDigest === undefined) return undefined;
    if (sealed === null || digestBytes(sealed) !== issuance.sealedDigest)
      throw new Error('It is not the one that was issued.');
    const text = await this.keys.decrypt(sealed, issuance.id);
    return new Secret(Credential.parse(parseOwnJson(text.reveal())));
  }
}
