import type { BusRecord, Interest } from '#bus';
import type { Decision, SharedTopicKey } from '#contracts';

type PartiesOf = NonNullable<Interest['partiesOf']>;

/** A reader can so tell whose a dossier is without parsing it. The key is not signed, and decides only whose turn it is. */
export const keyOfDossier = ({ tenant, intentId }: Decision): string => `${tenant}/${intentId}`;

/** The intent that a dossier's key names. */
export const intentOfKey = ({ key = '' }: BusRecord): string => key.slice(key.lastIndexOf('/') + 1);

const byDossier: PartiesOf = (records) =>
  records.map(({ key = '' }) => key.slice(0, key.lastIndexOf('/') + 1));

/** The topics in which tenants take turns, and how to tell each record's tenant. */
export class Parties {
  readonly #topics: Partial<Record<SharedTopicKey, PartiesOf>> = {
    held: byDossier,
    asked: byDossier,
    approved: byDossier,
    cleared: byDossier,
    issued: byDossier,
    ended: byDossier,
    trail: (records) => records.map(({ key = '' }) => key),
  };

  /** The topics that nobody waits for, with their `Interest.gather`. Fill it before the service starts. */
  readonly gather = new Map<SharedTopicKey, number>();

  /** Call it before the service starts. */
  set(topic: SharedTopicKey, partiesOf: PartiesOf): void {
    this.#topics[topic] = partiesOf;
  }

  in(topic: SharedTopicKey): PartiesOf | undefined {
    return this.#topics[topic];
  }
}
