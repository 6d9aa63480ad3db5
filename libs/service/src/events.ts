import { randomUUID } from 'node:crypto';
import type { Message } from '#bus';
import {
  toTime,
  type Alert,
  type AlertEvent,
  type Change,
  type EventData,
  type Service,
  type SharedTopicKey,
  type TenantTopicKey,
  type Topics,
} from '#contracts';
import type { Signer } from '#crypto';
import type { VerifiedMessage } from '#dossier';
import { keyOfDossier } from './parties.js';

type Address =
  | { topic: TenantTopicKey; tenant: string }
  | { topic: 'replies'; tenant: string; integration: string }
  | { topic: 'deadLetters'; tenant?: undefined };

/** Makes the messages that a service emits. */
export class Events {
  constructor(
    private readonly service: Service,
    private readonly topics: Topics,
    private readonly signer: Signer,
  ) {}

  /** A signed CloudEvent. Readers deduplicate by id, so a repeat of an event must have the same one. */
  event<Type extends keyof EventData>(to: Address, type: Type, id: string, data: EventData[Type]): Message {
    const source = `/writ/${this.service}`;
    const { payload, signature } = this.signer.sign({
      specversion: '1.0',
      type,
      id,
      source,
      time: toTime(Date.now()),
      tenant: to.tenant,
      data,
    });
    return {
      topic: this.#topicOf(to),
      key: 'intentId' in data ? data.intentId : id,
      value: payload,
      signature,
    };
  }

  /** Hands an intent to the next stage. Its documents carry their own signatures. */
  handOn(topic: SharedTopicKey, message: VerifiedMessage): Message {
    return {
      topic: this.topics.shared(topic),
      key: keyOfDossier(message.dossier.decision),
      // A getter, so that it is serialized at the commit, when the batch's documents can share one signature.
      get value() {
        return JSON.stringify(message);
      },
    };
  }

  /** A signed message from one service to another that is not a dossier. */
  notice(topic: SharedTopicKey, key: string, content: object): Message {
    const { payload, signature } = this.signer.sign(content);
    return { topic: this.topics.shared(topic), key, value: payload, signature };
  }

  /** An entry of the audit trail. Audit keeps it, and announces it without its values. Never pass a secret. */
  change(
    change: Pick<Change, 'tenant' | 'by' | 'kind' | 'id' | 'action'> & { before?: unknown; after?: unknown },
  ): Message {
    return this.notice('trail', change.tenant, { changeId: randomUUID(), at: toTime(Date.now()), ...change });
  }

  /** Audit keeps it, and publishes it. A repeat of an alert must have the same id. */
  alert(tenant: string, id: string, data: AlertEvent): Message {
    return this.notice('noticed', id, { ...data, id, tenant, at: toTime(Date.now()) } satisfies Alert);
  }

  #topicOf(to: Address): string {
    if (to.topic === 'deadLetters') return this.topics.shared(to.topic);
    return to.topic === 'replies'
      ? this.topics.replies(to.tenant, to.integration)
      : this.topics.ofTenant(to.topic, to.tenant);
  }
}
