import { NO_RECORD } from '#contracts';

/**
 * What is known of a fact before any call: a `value` has no fields, anything may lie under `any`, and the tools'
 * schemas say what lies under an `argument`, which is a path from `args`.
 */
export type Shape =
  'value' | 'any' | { argument: string[] } | { items: Shape } | { fields: Map<string, Shape> };

const fields = (values: string[], others: Record<string, Shape> = {}): Shape => ({
  fields: new Map([...values.map((name) => [name, 'value'] as const), ...Object.entries(others)]),
});

/** What `factsOf` gives. A spec keeps the two in step. */
export const FACT_SHAPES: ReadonlyMap<string, Shape> = new Map(
  Object.entries<Shape>({
    args: { argument: [] },
    money: fields(['amount', 'currency', 'minor']),
    recipients: { items: fields(['address', 'domain', 'external', 'via']) },
    tool: fields(['name', 'category', 'scope', 'connector']),
    resources: { items: 'value' },
    principal: fields(['id', 'kind', 'risk'], { roles: { items: 'value' } }),
    actor: fields(['id', 'owner', 'depth', 'risk'], { record: fields(Object.keys(NO_RECORD)) }),
    task: fields(['id', 'purpose', 'integration'], {
      attributes: 'any',
      exposure: fields(['untrusted', 'nonpublic']),
    }),
    now: 'any',
  }),
);
