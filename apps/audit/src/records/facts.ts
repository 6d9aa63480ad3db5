import { Column, Entity, PrimaryColumn } from 'typeorm';
import type { Effect } from '#contracts';
import { shapeTermsOf } from './patterns.js';
import type { RevisionRow } from './record.entity.js';
import { foldCase, termsFor } from './terms.js';

/** Each call has values of its own for these, and such terms are most of an index's cost. Only the records' has them. */
const OF_ONE_CALL = ['intentId', 'requestId', 'externalId', 'traceId'];

/**
 * A short row for each intent, as it stands now, which patterns search and totals add up. It is made from the ledger
 * and is no evidence, so unlike a sealed record it can be added for old intents, and can lose its amount.
 */
@Entity('facts')
export class FactsRow {
  @PrimaryColumn('uuid') id!: string;
  @Column('text') tenant!: string;
  @Column('timestamptz', { name: 'decided_at' }) decidedAt!: Date;
  /** The record's terms but for `OF_ONE_CALL`, and those of `shapeTermsOf`. */
  @Column('text', { array: true }) terms!: string[];
  /** With their letter case folded. */
  @Column('text', { array: true }) resources!: string[];
  @Column('text') agent!: string;
  @Column('text', { nullable: true }) tool!: string | null;
  @Column('text', { nullable: true }) status!: string | null;
  @Column('text', { nullable: true }) reason!: string | null;
  @Column('boolean', { name: 'is_sandbox' }) isSandbox!: boolean;
  @Column('boolean', { name: 'is_erased' }) isErased!: boolean;
  // These three are as sensitive as the arguments, and are erased with them.
  @Column('numeric', { nullable: true }) amount!: string | null;
  @Column('text', { nullable: true }) currency!: string | null;
  @Column('boolean', { name: 'is_unpriced' }) isUnpriced!: boolean;
}

export function factsOf(
  { id, tenant, decidedAt, terms, body }: Pick<RevisionRow, 'id' | 'tenant' | 'decidedAt' | 'terms' | 'body'>,
  money: Effect['money'],
): FactsRow {
  const [values, shared] = [new Map<string, string[]>(), [] as string[]];
  for (const term of terms) {
    const end = term.indexOf(' ', tenant.length + 1);
    const filter = term.slice(tenant.length + 1, end);
    if (OF_ONE_CALL.includes(filter)) continue;
    shared.push(term);
    values.set(filter, values.get(filter) ?? []);
    values.get(filter)?.push(term.slice(end + 1));
  }
  const valuesOf = (filter: string): string[] => values.get(filter) ?? [];
  const resources = valuesOf('resource').map(foldCase);
  const reason = valuesOf('reason')[0] ?? null;
  const shapes = resources.flatMap((resource) => shapeTermsOf(tenant, resource));
  return {
    id,
    tenant,
    decidedAt,
    terms: [...new Set([...shared, ...termsFor(tenant, { resource: resources }), ...shapes])],
    resources,
    agent: valuesOf('actor')[0] ?? '',
    // An agent can make up any number of names, and each would be a row of the totals.
    tool: reason === 'unknown_tool' ? null : (valuesOf('tool')[0] ?? null),
    status: valuesOf('status')[0] ?? null,
    reason,
    isSandbox: body.sandbox === true,
    isErased: false,
    ...(typeof money === 'object' ? money : { amount: null, currency: null }),
    isUnpriced: money === 'unknown',
  };
}
