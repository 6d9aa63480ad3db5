import { z } from 'zod';
import { giveWayAtTimes } from '#async';
import {
  declaredArguments,
  CALL_FORMS,
  callFormsOf,
  PLACEHOLDER,
  placeholdersIn,
  type Fault,
} from '#connectors/checks';
import {
  InvalidInput,
  isJsonObject,
  orInvalid,
  shapeFaults,
  Bundle,
  BundleLimit,
  Connector,
  Preset,
  Rule,
  Tool,
  Webhook,
  type Json,
} from '#contracts';
import { checkSchema } from '../effect/arguments/argument-schema.js';
import { LINK_CONNECTOR, LINK_TOOL } from '../links/tool.js';
import { loweredSchemaFaults } from '../rules/check-comparison.js';
import { faultsInCondition, type ConditionFault, type Setting } from '../rules/check-condition.js';
import { connectorFaults, limitFaults, plainHttpFaults } from './check-guards.js';
import { moneyFaults } from './check-money.js';
import { outcomeFaults } from './check-outcomes.js';
import { answerPointerFaults, redactFaults } from './check-pointers.js';
import { presetFaults } from './check-presets.js';
import { sandboxFaults, unsandboxedFaults } from './check-sandboxes.js';
import { targetFaults } from './check-targets.js';
import { digestOfPart, unlessKnownSound } from './sound-parts.js';
import { isAmbiguous } from '../effect/resources.js';

export type BundleFault = Fault & Partial<ConditionFault>;

/** Undefined comes between the parts, where a service can let other work run. */
type Faults = Generator<BundleFault | undefined>;

function* conditionFaults(path: Fault['path'], source: string, setting: Setting): Faults {
  for (const fault of faultsInCondition(source, setting)) yield { path, ...fault };
}

/** Puts a part's path in front of its faults' paths. */
function* under(at: Fault['path'], faults: Iterable<BundleFault | undefined>): Faults {
  for (const fault of faults) yield fault && { ...fault, path: [...at, ...fault.path] };
}

function* unknownNames(path: Fault['path'], names: string[], known: Set<string>, noun: string): Faults {
  for (const name of names) if (!known.has(name)) yield { path, message: `there is no ${noun} "${name}"` };
}

/** Every argument that the tool's definition names must be one that its schema declares. */
function* argumentFaults(tool: Tool): Faults {
  const declared = declaredArguments(tool);
  if (!declared) return;

  const uses: [path: Fault['path'], names: string[] | undefined][] = [
    [['resources'], tool.resources.flatMap(placeholdersIn)],
    ...callFormsOf(tool).map(({ field, checks }): [string[], string[]] => [
      [field],
      checks.argumentsOf(tool),
    ]),
    [['recipients'], tool.recipients],
    [['attachments'], tool.attachments],
    [['normalize', 'paths'], tool.normalize?.paths],
    [['normalize', 'case'], Object.keys(tool.normalize?.case ?? {})],
    [['precondition'], tool.precondition && [tool.precondition.argument]],
  ];
  for (const [path, names = []] of uses) yield* unknownNames(path, names, declared, 'argument');
}

type CallForm = (typeof CALL_FORMS)[number];

const fieldsWhere = (test: (form: CallForm) => unknown): string =>
  CALL_FORMS.flatMap((form) => (test(form) ? form.field : [])).join(' or ');

/** Whether the tool's call suits its connector, and then what the connector's kind finds wrong with it. */
function* callFaults(tool: Tool, connector: Connector): Generator<Fault> {
  const [form, ...more] = callFormsOf(tool);
  if (form?.kind !== connector.kind || more.length > 0) {
    const fields = fieldsWhere(({ kind }) => kind === connector.kind);
    const message = `a tool of the ${connector.kind} connector ${connector.id} describes its call in ${fields}, and in nothing else`;
    yield { path: [], message };
    return;
  }
  for (const feature of ['idempotency', 'precondition'] as const) {
    const supports = ({ checks }: CallForm) => checks.supports?.includes(feature);
    if (tool[feature] && !supports(form))
      yield { path: [feature], message: `goes only with ${fieldsWhere(supports)}` };
  }
  yield* form.checks.faults(tool, connector);
}

/** A tool must suit its connector, and the sandbox too, where the same call may be sent. */
function* connectedFaults(tool: Tool, connector: Connector, sandbox: Connector | undefined): Faults {
  const faults = [...callFaults(tool, connector)];
  yield* faults;
  if (sandbox?.kind !== connector.kind) return;
  for (const fault of callFaults(tool, sandbox)) {
    if (!faults.some(({ message }) => message === fault.message))
      yield { ...fault, message: `with the sandbox ${sandbox.id}: ${fault.message}` };
  }
}

function* schemaFaults({ arguments: schema }: Tool): Faults {
  const invalid = orInvalid(() => checkSchema(schema));
  if (invalid instanceof InvalidInput) yield { path: ['arguments'], message: invalid.message };
}

function* toolFaults(tool: Tool): Faults {
  if (tool.category === 'funds' && !tool.money) {
    yield { path: [], message: 'a funds tool needs money: {amount, currency}, or money: unknown' };
  }
  if (tool.resources.some((template) => /\*\*|[{}]/.test(template.replace(PLACEHOLDER, '')))) {
    yield { path: ['resources'], message: 'must not contain ** or an unmatched brace' };
  }
  if (tool.resources.some((template) => isAmbiguous(template, tool))) {
    yield { path: ['resources'], message: 'must keep arguments apart, and hold at most one path each' };
  }
  for (const [index, { when }] of (tool.risk ?? []).entries()) {
    yield* conditionFaults(['risk', index, 'when'], when, { tools: [tool], areNamed: true, isRule: false });
    yield;
  }
  for (const message of loweredSchemaFaults(tool)) yield { path: ['arguments'], message };
  for (const { checks } of callFormsOf(tool)) yield* checks.standaloneFaults?.(tool) ?? [];
  yield* argumentFaults(tool);
  yield* under(['money'], moneyFaults(tool));
  yield* answerPointerFaults(tool);
  yield* targetFaults(tool);
}

const texts = z.array(z.string()).optional().catch(undefined);
const text = z.string().optional().catch(undefined);
const entries = <Entry extends z.ZodType>(entry: Entry) =>
  z.array(entry.optional().catch(undefined)).catch([]);

// Two lenient readings of a bundle, in which a malformed part is undefined, so that one fault hides no other.
// `Draft` has the names and references, even of a malformed part. `SoundParts` has the parts that are well formed.
const Draft = z.object({
  integrations: entries(z.object({ id: text, delegatesTo: texts })),
  connectors: entries(z.object({ id: text })),
  tools: entries(z.object({ name: text, connector: text })),
  limits: entries(z.object({ tools: texts })),
  rules: entries(z.object({ tools: texts, when: text })),
  presets: entries(z.object({ integration: text })),
  links: z.boolean().catch(false),
});
const SoundParts = z.object({
  tools: entries(z.object(Tool.shape)),
  connectors: entries(Connector),
  limits: entries(BundleLimit),
  rules: entries(Rule),
  webhooks: entries(Webhook),
  presets: entries(Preset),
});

const named = (names: (string | undefined)[]): Set<string> =>
  new Set(names.filter((name) => name !== undefined));

interface Reading {
  draft: z.infer<typeof Draft>;
  parts: z.infer<typeof SoundParts>;
}

function readingOf(bundle: Bundle): Reading {
  const whole = { ...bundle, presets: bundle.presets ?? [], links: bundle.links ?? false };
  return { draft: whole, parts: whole };
}

function* allFaults({ draft, parts }: Reading, withSchemas = true): Faults {
  const integrations = named(draft.integrations.map((each) => each?.id));
  const connectors = named(draft.connectors.map((each) => each?.id));
  const builtIn = draft.links ? [LINK_TOOL] : [];
  const names = named([...draft.tools, ...builtIn].map((each) => each?.name));
  const { tools, connectors: soundConnectors, limits, rules, webhooks, presets } = parts;
  const connectorsById = new Map(soundConnectors.map((connector) => [connector?.id, connector]));
  const callable = [...tools, ...builtIn];
  const sandboxOf = ({ sandbox = '' }: Connector) => connectorsById.get(sandbox);
  const byName = new Map(callable.map((tool) => [tool?.name, tool]));

  if (
    draft.links &&
    (connectors.has(LINK_CONNECTOR.id) || draft.tools.some((each) => each?.name === LINK_TOOL.name))
  ) {
    const message = `adds the connector ${LINK_CONNECTOR.id} and the tool ${LINK_TOOL.name}, so rename your own`;
    yield { path: ['links'], message };
  }
  for (const [index, each] of draft.integrations.entries()) {
    yield* unknownNames(
      ['integrations', index, 'delegatesTo'],
      each?.delegatesTo ?? [],
      integrations,
      'integration',
    );
  }
  const digests = new Map<Tool | undefined, string>([[LINK_TOOL, LINK_TOOL.name]]);
  for (const [index, tool] of tools.entries()) {
    const connector = draft.tools[index]?.connector;
    yield* unknownNames(['tools', index, 'connector'], connector ? [connector] : [], connectors, 'connector');
    if (tool && withSchemas)
      yield* under(['tools', index], unlessKnownSound(['schema', tool.arguments], schemaFaults(tool)));
    if (tool) digests.set(tool, digestOfPart(tool));
    if (tool) yield* under(['tools', index], unlessKnownSound(['tool', digests.get(tool)], toolFaults(tool)));
    const reached = connectorsById.get(connector);
    if (tool && reached) yield* under(['tools', index], connectedFaults(tool, reached, sandboxOf(reached)));
    yield* under(['tools', index], outcomeFaults(tool?.outcomes, reached));
    yield;
  }
  for (const [index, each] of soundConnectors.entries()) {
    if (each) yield* under(['connectors', index], connectorFaults(each));
    if (each?.sandbox) {
      yield* unknownNames(['connectors', index, 'sandbox'], [each.sandbox], connectors, 'connector');
      yield* under(['connectors', index], sandboxFaults(each, sandboxOf(each)));
    }
    yield* under(['connectors', index], outcomeFaults(each?.outcomes, each));
    yield;
  }
  for (const [index, each] of webhooks.entries())
    if (each) yield* plainHttpFaults(['webhooks', index, 'url'], each.url, each.networks);
  for (const [index, each] of draft.presets.entries()) {
    const wanted = each?.integration ? [each.integration] : [];
    yield* unknownNames(['presets', index, 'integration'], wanted, integrations, 'integration');
  }
  yield* under(['presets'], presetFaults(presets, tools, draft.links));
  for (const [index, limit] of draft.limits.entries()) {
    yield* unknownNames(['limits', index, 'tools'], limit?.tools ?? [], names, 'tool');
    if (limits[index]) yield* under(['limits', index], limitFaults(limits[index], byName));
    yield;
  }
  const digestOfTools = (some: (Tool | undefined)[]) => digestOfPart(some.map((tool) => digests.get(tool)));
  const ofAll = digestOfTools(callable);
  for (const [index, rule] of draft.rules.entries()) {
    yield;
    yield* unknownNames(['rules', index, 'tools'], rule?.tools ?? [], names, 'tool');
    const setting = {
      tools: rule?.tools?.map((name) => byName.get(name)) ?? callable,
      areNamed: rule?.tools !== undefined,
      isRule: true,
    };
    const inputs = [
      'rule',
      rule?.when,
      setting.areNamed,
      setting.areNamed ? digestOfTools(setting.tools) : ofAll,
    ];
    if (rule?.when)
      yield* under(['rules', index], unlessKnownSound(inputs, conditionFaults(['when'], rule.when, setting)));
    const sound = rules[index];
    if (!sound?.obligations) continue;
    const obliged = setting.tools.filter((tool) => tool !== undefined);
    yield* under(['rules', index], redactFaults(sound, obliged));
    yield* under(
      ['rules', index],
      unsandboxedFaults(sound, obliged, ({ connector }) => connectorsById.get(connector)),
    );
  }
}

/** What is wrong with a bundle that has the right shape: references, schemas and CEL. */
export function* bundleFaults(bundle: Bundle): Generator<BundleFault> {
  for (const fault of allFaults(readingOf(bundle))) if (fault && !fault.isWarning) yield fault;
}

/**
 * Like `bundleFaults`, for a service: other tenants' work runs between the parts.
 * @param withSchemas false skips the slow check of schemas, which a stored bundle has passed
 */
export async function findBundleFaults(
  bundle: Bundle,
  { most = Infinity, withSchemas = true } = {},
): Promise<BundleFault[]> {
  const [faults, giveWay] = [[] as BundleFault[], giveWayAtTimes()];
  for (const fault of allFaults(readingOf(bundle), withSchemas)) {
    if (fault && !fault.isWarning && faults.push(fault) >= most) break;
    await giveWay();
  }
  return faults;
}

/** All that an author should hear about what they wrote: faults of shape, the other faults, and warnings. */
export function reviewBundle(written: Json): BundleFault[] {
  const reading = isJsonObject(written) && { draft: Draft.parse(written), parts: SoundParts.parse(written) };
  const faults = reading ? [...allFaults(reading)] : [];
  return [...shapeFaults(Bundle, written), ...faults.filter((fault) => fault !== undefined)];
}
