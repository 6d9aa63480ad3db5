import { Inject, Injectable } from '@nestjs/common';
import { SpanKind } from '@opentelemetry/api';
import { createSenders, refuseDestination, type CallResult, type Senders } from '#connectors/senders';
import { Credential, parseOwnJson, reason } from '#contracts';
import { digestBytes, Secret } from '#crypto';
import { isWithin } from '#domain';
import { ENVIRONMENT, Lifecycle, Log, traceparentOf, Tracing } from '#service';
import type { Call } from '../attempts/call.js';
import { oblige } from '../attempts/oblige.js';
import type { DispatchEnvironment } from '../config.js';
import { LinkStore } from '../links/link-store.js';
import { DecryptionKeys } from './decryption-keys.js';
import { McpSessions } from './mcp-sessions.js';
import { SuspensionsService } from './suspensions/suspensions.service.js';

/** Decrypts the credential, hands the call to the sender of its connector's kind, and applies the obligations. */
@Injectable()
export class Connectors {
  readonly #senders: Senders;

  constructor(
    private readonly keys: DecryptionKeys,
    private readonly log: Log,
    private readonly tracing: Tracing,
    @Inject(ENVIRONMENT) environment: DispatchEnvironment,
    lifecycle: Lifecycle,
    sessions: McpSessions,
    suspensions: SuspensionsService,
    links: LinkStore,
  ) {
    this.#senders = createSenders({ environment, log, lifecycle, sessions, suspensions, links });
  }

  async call(call: Call, sendBy: number): Promise<CallResult> {
    const { dossier, step } = call;
    const span = this.tracing.step(dossier.decision, step.kind, {
      kind: SpanKind.CLIENT,
      attributes: { 'writ.connector': step.tool.connector.id },
    });
    try {
      const result = await this.#make(call, sendBy, span && traceparentOf(span));
      span?.setAttribute('writ.finding', result.kind);
      return result;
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
    const connectorCall = {
      effect: dossier.effect,
      grant: dossier.decision.grant,
      contents: call.contents,
      tool: step.tool,
      credential,
      credentialIds: step.issuance.credentials,
      idempotencyKey: dossier.intentId,
      sendBy,
      traceparent,
    };
    const { definition, connector } = step.tool;
    if (credential && !isWithin(credential.reveal().destination, connector.baseUrl)) {
      return refuseDestination("The connector lies outside its credential's destination.");
    }
    const sender = this.#senders[connector.kind];
    const result = await (step.kind === 'send' ? sender.send(connectorCall) : sender.lookUp?.(connectorCall));
    if (!result) throw new RangeError(`A ${connector.kind} connector cannot look anything up.`);
    return oblige(result, step.obligations, definition);
  }

  async #open({ row: { ciphertext }, step: { issuance } }: Call): Promise<Secret<Credential> | undefined> {
    if (issuance.sealedDigest === undefined) return undefined;
    if (ciphertext === null || digestBytes(ciphertext) !== issuance.sealedDigest)
      throw new Error('It is not the one that was issued.');
    const text = await this.keys.decrypt(ciphertext, issuance.id);
    return new Secret(Credential.parse(parseOwnJson(text.reveal())));
  }
}
