import { DEFAULT_RETENTION, toMilliseconds, type DataClass, type Retention } from '#contracts';
import type { Transaction } from '#database';

export async function retentionsOf(
  reader: Pick<Transaction, 'query'>,
  tenants: string[],
): Promise<(tenant: string) => Retention> {
  const rows = await reader.query<{ tenant: string; keep: string; rules: NonNullable<Retention['rules']> }>(
    'SELECT * FROM audit.retentions WHERE tenant = ANY($1)',
    [[...new Set(tenants)]],
  );
  const settings = new Map(
    rows.map(({ tenant, keep, rules }) => [tenant, rules.length > 0 ? { keep, rules } : { keep }]),
  );
  return (tenant) => settings.get(tenant) ?? { keep: DEFAULT_RETENTION };
}

/** In milliseconds. A decision that does not say its class could be of any, so it gets the longest. */
export function keepFor({ keep, rules = [] }: Retention, dataClass: DataClass | undefined): number {
  if (!dataClass) return Math.max(...[{ keep }, ...rules].map((each) => toMilliseconds(each.keep)));
  const rule = rules.find(
    ({ label = dataClass.label, region = dataClass.region }) =>
      label === dataClass.label && region === dataClass.region,
  );
  return toMilliseconds(rule?.keep ?? keep);
}
