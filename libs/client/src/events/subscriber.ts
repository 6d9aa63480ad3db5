import { LRUCache } from 'lru-cache';
import type { Interest, Subscription } from '#bus';
import {
  EVENT_TYPES,
  TOPIC_TABLE,
  type AlertEvent,
  type ApprovalEvent,
  type AuditRecord,
  type ChangeEvent,
  type DecisionEvent,
  type OutcomeEvent,
  type RevocationEvent,
} from '#contracts';
import { EventReader, type ReaderSettings, type Stream, type VerifiedEvent } from './event-reader.js';

const REMEMBERED_IDS = 100_000;

export interface StreamData {
  decisions: DecisionEvent;
  approvals: ApprovalEvent;
  outcomes: OutcomeEvent;
  revocations: RevocationEvent;
  records: AuditRecord;
  changes: ChangeEvent;
  alerts: AlertEvent;
}

const TYPES: { [Name in keyof StreamData]: Stream<StreamData[Name]>['types'] } = EVENT_TYPES;

/** A tenant's verified events. */
export class Subscriber {
  readonly #reader: EventReader;

  constructor(private readonly settings: ReaderSettings) {
    this.#reader = new EventReader(settings);
  }

  /**
   * Resolves once no later event can be missed. A handler that throws gets the same event again. Duplicates
   * are dropped for as long as the subscription lasts; a group may see one again after a restart.
   */
  subscribe<Name extends keyof StreamData>(
    name: Name,
    handler: (event: VerifiedEvent<StreamData[Name]>) => void | Promise<void>,
    { group, from = 'now' }: Partial<Omit<Interest, 'topic'>> = {},
  ): Promise<Subscription> {
    const topic = this.#reader.topics.ofTenant(name, this.settings.tenant);
    const stream: Stream<StreamData[Name]> = { rule: TOPIC_TABLE[name], types: TYPES[name] };
    const seen = new LRUCache<string, true>({ max: REMEMBERED_IDS });
    return this.#reader.read(stream, { topic, group, from }, async (event) => {
      if (seen.has(event.id)) return;
      await handler(event);
      seen.set(event.id, true);
    });
  }
}
