import { InvalidInput, Problem, type ConsentRequest, type ConsentTerms, type Tool } from '#contracts';
import {
  assertCanHold,
  assertMatchable,
  canBeGrounded,
  everyResourceOf,
  firstNamed,
  missingLimit,
  unmatchedIn,
  versionUnder,
  type Authority,
} from '#domain';

export const refuse = (why: string): Problem => new Problem('consent_refused', why);

function allGroundable({ catalog }: Authority): string[] {
  const names = catalog.bundle.tools.filter(canBeGrounded).map(({ name }) => name);
  if (names.length > 0) return names;
  throw refuse('No tool in the bundle has targets or recipients that a grounded consent could answer for.');
}

/** The tools and resources that a request is for. "All" is spelled out, so that a tool which is added later is not covered. */
export function scopeOf(
  request: ConsentRequest & { salt: string },
  authority: Authority,
): Pick<ConsentTerms, 'tools' | 'resources'> {
  for (const field of ['tools', 'resources'] as const)
    if (!request[field] && !request.grounded)
      throw new InvalidInput(`${field}: is required, unless grounded is true`);
  assertMatchable({ resources: request.resources ?? [] }, authority.catalog);
  const definitions: Tool[] = [];
  const tools = (request.tools ?? allGroundable(authority)).map((name) => {
    const tool = authority.catalog.tool(name);
    if (!tool) throw refuse(`The bundle has no tool ${name}.`);
    // Among all tools, one that lacks its limit is not answered for, and the consent lists it in `unlimitedTools`.
    const missing = request.tools && missingLimit(tool.definition, request.limits);
    if (missing !== undefined) throw refuse(missing);
    definitions.push(tool.definition);
    return { name, version: versionUnder(request, tool.version) };
  });
  assertCanHold(request.when, definitions);
  return { tools, resources: request.resources ?? everyResourceOf(definitions) };
}

/** Warnings about the parts of a request that no call can meet today. */
export function unmatchedInScope(
  request: ConsentRequest,
  terms: ConsentTerms,
  authority: Authority,
): string[] | undefined {
  const ungroundable = (request.grounded ? (request.tools ?? []) : []).filter((name) => {
    const tool = authority.catalog.tool(name)?.definition;
    // A read is seldom asked about, so a person who lists every tool needs no warning about it.
    return tool && tool.category !== 'read' && !canBeGrounded(tool);
  });
  return firstNamed([
    ...(unmatchedIn({ ...request, tools: terms.tools.map(({ name }) => name) }, authority) ?? []),
    ...ungroundable.map(
      (name) => `tools: ${name} deletes or has no targets, so a grounded consent never answers for it`,
    ),
  ]);
}
