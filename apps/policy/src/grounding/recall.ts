import { groupBy } from '#async';
import type { AuthorityView } from '#authority-log';
import type { Grounding, TaskWords } from '#contracts';
import type { Transaction } from '#database';
import {
  groundingOf,
  hasTargets,
  keysSought,
  phrasesOf,
  requestedBy,
  valuesOfCall,
  type CallValues,
  type Catalog,
  type Named,
  type Origin,
} from '#domain';
import type { AskedCall } from '../intents/unknowns.js';
import { digestOfKey } from './remember.js';
import { beginningOf } from './requests.js';
import { toolThatSaid, type TextFilter } from './text-filter.js';

type OriginOf = (spellings: Named[]) => Origin;

/** What the task was told, and the secret of what it has read. */
interface Known {
  words: TaskWords | null;
  secret: string | null;
}

const KNOWN = `
  SELECT (SELECT words FROM policy.requests WHERE task = begun_as), (SELECT secret FROM policy.memories WHERE task = own)
  FROM unnest($1::uuid[], $2::uuid[]) WITH ORDINALITY AS given (own, begun_as, place) ORDER BY place`;

/** Looks up only these calls' values, and reads the task's bounded filters only if a target is not grounded. */
async function recall(
  tx: Transaction,
  { task, known, catalog }: { task: string; known: Known | undefined; catalog: Catalog },
  calls: CallValues[],
): Promise<OriginOf> {
  const isRequested = requestedBy(known?.words ?? {});
  const secret = known?.secret;
  if (!secret) return (spellings) => ({ origin: spellings.some(isRequested) ? 'request' : 'unseen' });

  const digestsOf = (value: Named): string[] => keysSought(value).map((key) => digestOfKey(secret, key));
  const targets = calls.flatMap((call) => call.targets.map(({ spellings }) => spellings));
  const rows = await tx.query<{ digest: string; tool: string }>(
    'SELECT digest, tool FROM policy.vouched WHERE task = $1 AND digest = ANY($2)',
    [task, [...targets.flat(), ...calls.flatMap(({ links = [] }) => links)].flatMap(digestsOf)],
  );
  const vouchers = new Map(rows.map(({ digest, tool }) => [digest, tool]));
  // A bundle that stops a tool from vouching for a kind takes back what it has vouched for.
  const voucherOf = (value: Named): string[] =>
    digestsOf(value)
      .flatMap((digest) => vouchers.get(digest) ?? [])
      .filter((tool) =>
        Object.values(catalog.tool(tool)?.definition.result.vouches ?? {}).includes(value.kind),
      );
  const groundOf = (spellings: Named[]): Origin | undefined => {
    if (spellings.some(isRequested)) return { origin: 'request' };
    const [from] = spellings.flatMap(voucherOf);
    return from === undefined ? undefined : { origin: 'vouched', from };
  };

  const filters = targets.every(groundOf)
    ? []
    : await tx.query<TextFilter>(
        'SELECT id, tool, phrases, bits FROM policy.text_filters WHERE task = $1 ORDER BY written_at DESC',
        [task],
      );
  const hearsayOf = (spellings: Named[]): Origin => {
    const [from] = spellings.flatMap(({ text }) => toolThatSaid(filters, secret, phrasesOf(text)) ?? []);
    return from === undefined ? { origin: 'unseen' } : { origin: 'untrusted_text', from };
  };
  return (spellings) => groundOf(spellings) ?? hearsayOf(spellings);
}

function valuesOf({ data }: AskedCall, catalog: Catalog): CallValues | undefined {
  const tool = catalog.tool(data.tool);
  try {
    return tool && hasTargets(tool.definition) ? valuesOfCall(tool, data.arguments) : undefined;
  } catch {
    // The decision says what is wrong with the call.
    return undefined;
  }
}

/** Where the values of each asker's call came from. It is empty for a tool with no targets. */
export async function loadGroundings<Asker>(
  tx: Transaction,
  calls: (AskedCall & { asker: Asker })[],
  view: AuthorityView,
): Promise<(asker: Asker) => Grounding> {
  const sought = calls.flatMap((call) => {
    const { catalog } = view.of(call.grant.tenant);
    const values = valuesOf(call, catalog);
    return values ? [{ call, catalog, values }] : [];
  });
  const found = new Map<Asker, () => Grounding>();
  if (sought.length === 0) return () => ({});
  const tasks = [...groupBy(sought, ({ call }) => call.grant.task)];
  const known = await tx.query<Known>(KNOWN, [
    tasks.map(([task]) => task),
    tasks.map(([, [first]]) => (first && beginningOf(first.call.grant, view)?.task) ?? null),
  ]);
  const recalling = tasks.map(async ([task, ofTask], index) => {
    const [first] = ofTask;
    if (!first) return;
    const originOf = await recall(
      tx,
      { task, known: known[index], catalog: first.catalog },
      ofTask.map(({ values }) => values),
    );
    for (const { call, catalog, values } of ofTask) {
      const grounding = groundingOf(values, originOf);
      found.set(call.asker, () => {
        // A bundle that arrived during the look-up may mark other targets, of which nothing is known.
        const current = view.of(call.grant.tenant).catalog;
        const versionIn = (each: Catalog) => each.tool(call.data.tool)?.version;
        if (versionIn(current) === versionIn(catalog)) return grounding;
        const changed = valuesOf(call, current);
        return changed ? groundingOf(changed, () => ({ origin: 'unseen' })) : {};
      });
    }
  });
  await Promise.all(recalling);
  return (asker) => found.get(asker)?.() ?? {};
}
