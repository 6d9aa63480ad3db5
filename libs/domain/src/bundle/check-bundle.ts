import { z } from 'zod';
import {
  InvalidInput,
  isJsonObject,
  orInvalid,
  shapeFaults,
  Bundle,
  BundleLimit,
  Connector,
  Tool,
  Webhook,
  type Json,
} from '#contracts';
import { checkSchema } from '../effect/arguments/argument-schema.js';
import { CALL_FIELDS, CALL_KINDS, callFieldsOf } from '../calls/calls.js';
import { loweredSchemaFaults } from '../rules/check-comparison.js';
import { faultsInCondition, type ConditionFault, type Setting } from '../rules/check-condition.js';
import { categoryFaults, connectorFaults, limitFaults, webhookFaults } from './check-guards.js';
import { lookupFaults, outcomeFaults } from './check-outcomes.js';
import { declaredArguments } from '../effect/arguments/declared-arguments.js';
import { isAmbiguous } from '../effect/resources.js';
import { PLACEHOLDER, placeholdersIn } from '../effect/templates.js';

export interface BundleFault extends Partial<ConditionFault> {
  path: (string | number)[];
  message: string;
}

type Faults = Generator<BundleFault>;

function* attempt(path: BundleFault['path'], check: () => unknown): Faults {
  const result = orInvalid(check);
  if (result instanceof InvalidInput) yield { path, message: result.message };
}

function* conditionFaults(path: BundleFault['path'], source: string, setting: Setting): Faults {
  for (const finding of faultsInCondition(source, setting)) yield { path, ...finding };
}

function* under(at: BundleFault['path'], faults: Iterable<BundleFault>): Faults {
  for (const fault of faults) yield { ...fault, path: [...at, ...fault.path] };
}

function* unknownNames(path: BundleFault['path'], names: string[], known: Set<string>, noun: string): Faults {
  for (const name of names) if (!known.has(name)) yield { path, message: `there is no ${noun} "${name}"` };
}

function* argumentFaults(tool: Tool, at: BundleFault['path']): Faults {
  const declared = declaredArguments(tool);
  if (!declared) return;

  const money = typeof tool.money === 'object' ? Object.values(tool.money) : [];
  yield* unknownNames([...at, 'resources'], tool.resources.flatMap(placeholdersIn), declared, 'argument');
  for (const field of callFieldsOf(tool)) {
    yield* unknownNames([...at, field], CALL_KINDS[field].argumentsOf(tool), declared, 'argument');
  }
  yield* unknownNames([...at, 'money'], money, declared, 'argument');
  yield* unknownNames([...at, 'recipients'], tool.recipients ?? [], declared, 'argument');
  yield* unknownNames([...at, 'attachments'], tool.attachments ?? [], declared, 'argument');
  yield* unknownNames([...at, 'normalize', 'paths'], tool.normalize?.paths ?? [], declared, 'argument');
  yield* unknownNames(
    [...at, 'normalize', 'case'],
    Object.keys(tool.normalize?.case ?? {}),
    declared,
    'argument',
  );
  yield* unknownNames(
    [...at, 'precondition'],
    tool.precondition ? [tool.precondition.argument] : [],
    declared,
    'argument',
  );
}

function* callFaults(tool: Tool, connector: Connector, at: BundleFault['path']): Faults {
  const suited = CALL_FIELDS.filter((each) => CALL_KINDS[each].connectors.includes(connector.kind));
  const [field, ...more] = callFieldsOf(tool);
  if (field === undefined || more.length > 0 || !suited.includes(field)) {
    yield {
      path: at,
      message: `a tool of the ${connector.kind} connector ${connector.id} describes its call in ${suited.join(' or ')}, and in nothing else`,
    };
    return;
  }
  for (const only of field === 'request' ? [] : (['idempotency', 'precondition'] as const)) {
    if (tool[only]) yield { path: [...at, only], message: 'goes only with request' };
  }
  yield* under(at, CALL_KINDS[field].faults(tool, connector));
}

function* toolFaults(tool: Tool, at: BundleFault['path']): Faults {
  if (tool.category === 'funds' && !tool.money) {
    yield { path: at, message: 'a funds tool needs money: {amount, currency}, or money: unknown' };
  }
  if (tool.resources.some((template) => /\*\*|[{}]/.test(template.replace(PLACEHOLDER, '')))) {
    yield { path: [...at, 'resources'], message: 'must not contain ** or an unmatched brace' };
  }
  if (tool.resources.some((template) => isAmbiguous(template, tool))) {
    yield {
      path: [...at, 'resources'],
      message: 'must keep arguments apart, and hold at most one path each',
    };
  }
  for (const [index, { when }] of (tool.risk ?? []).entries()) {
    yield* conditionFaults([...at, 'risk', index, 'when'], when, {
      tools: [tool],
      areNamed: true,
      isRule: false,
    });
  }
  for (const message of loweredSchemaFaults(tool)) yield { path: [...at, 'arguments'], message };
  yield* under(at, categoryFaults(tool));
  yield* argumentFaults(tool, at);
  yield* lookupFaults(tool, at);
}

const texts = z.array(z.string()).optional().catch(undefined);
const text = z.string().optional().catch(undefined);
const entries = <Entry extends z.ZodType>(entry: Entry) =>
  z.array(entry.optional().catch(undefined)).catch([]);

// A bundle read for what can be made of it, so that a fault of shape in one place hides no fault elsewhere.
const Draft = z.object({
  integrations: entries(z.object({ id: text, delegatesTo: texts })),
  connectors: entries(z.object({ id: text })),
  tools: entries(z.object({ name: text, connector: text })),
  limits: entries(z.object({ tools: texts })),
  rules: entries(z.object({ tools: texts, when: text })),
});
const SoundParts = z.object({
  tools: entries(z.object(Tool.shape)),
  connectors: entries(Connector),
  limits: entries(BundleLimit),
  webhooks: entries(Webhook),
});

const named = (names: (string | undefined)[]): Set<string> =>
  new Set(names.filter((name) => name !== undefined));

function* findings(bundle: object, { withSchemas } = { withSchemas: true }): Faults {
  const draft = Draft.parse(bundle);
  const integrations = named(draft.integrations.map((each) => each?.id));
  const connectors = named(draft.connectors.map((each) => each?.id));
  const names = named(draft.tools.map((each) => each?.name));
  const { tools, connectors: whole, limits, webhooks } = SoundParts.parse(bundle);
  const connectorsById = new Map(whole.map((connector) => [connector?.id, connector]));
  const byName = new Map(tools.map((tool) => [tool?.name, tool]));

  for (const [index, each] of draft.integrations.entries()) {
    yield* unknownNames(
      ['integrations', index, 'delegatesTo'],
      each?.delegatesTo ?? [],
      integrations,
      'integration',
    );
  }
  for (const [index, tool] of tools.entries()) {
    const connector = draft.tools[index]?.connector;
    yield* unknownNames(['tools', index, 'connector'], connector ? [connector] : [], connectors, 'connector');
    if (tool && withSchemas) yield* attempt(['tools', index, 'arguments'], () => checkSchema(tool.arguments));
    if (tool) yield* toolFaults(tool, ['tools', index]);
    const reached = connectorsById.get(connector);
    if (tool && reached) yield* callFaults(tool, reached, ['tools', index]);
    yield* outcomeFaults(['tools', index], tool?.outcomes, reached);
  }
  for (const [index, each] of whole.entries()) {
    if (each) yield* under(['connectors', index], connectorFaults(each));
    yield* outcomeFaults(['connectors', index], each?.outcomes, each);
  }
  for (const [index, each] of webhooks.entries())
    if (each) yield* under(['webhooks', index], webhookFaults(each));
  for (const [index, limit] of draft.limits.entries()) {
    yield* unknownNames(['limits', index, 'tools'], limit?.tools ?? [], names, 'tool');
    if (limits[index]) yield* under(['limits', index], limitFaults(limits[index], byName));
  }
  for (const [index, rule] of draft.rules.entries()) {
    yield* unknownNames(['rules', index, 'tools'], rule?.tools ?? [], names, 'tool');
    const setting = {
      tools: rule?.tools?.map((name) => byName.get(name)) ?? tools,
      areNamed: rule?.tools !== undefined,
      isRule: true,
    };
    if (rule?.when) yield* conditionFaults(['rules', index, 'when'], rule.when, setting);
  }
}

/** What is wrong with a bundle that has the right shape: references, schemas and CEL. */
export function* bundleFaults(bundle: Bundle): Faults {
  for (const finding of findings(bundle)) if (!finding.isWarning) yield finding;
}

/** What this release would refuse in a bundle that an earlier one accepted. Schemas, which are slow, were checked then. */
export const storedBundleFaults = (bundle: Bundle): BundleFault[] =>
  [...findings(bundle, { withSchemas: false })].filter(({ isWarning }) => !isWarning);

/** All that an author should hear about what they wrote: faults of shape, the other faults, and warnings. */
export const reviewBundle = (written: Json): BundleFault[] => [
  ...shapeFaults(Bundle, written),
  ...(isJsonObject(written) ? findings(written) : []),
];
