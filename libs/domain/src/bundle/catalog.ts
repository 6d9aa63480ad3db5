import { finishInTurns } from '#async';
import {
  orInvalid,
  type Bundle,
  type Connector,
  type Effect,
  type JsonObject,
  type Outcomes,
  type Risk,
  type Rule,
  type Tool,
} from '#contracts';
import { digestJson } from '#crypto';
import { compileArguments, type ArgumentCheck } from '../effect/arguments/argument-schema.js';
import { withBuiltIns } from '../links/tool.js';
import { Conditional, type Compiled } from './conditional.js';
import { outcomeCheckOf, type OutcomeCheck } from './outcomes.js';
import { ToolNames } from './tool-names.js';

export type CatalogRule = Conditional<Rule>;

export class CatalogTool {
  #version: string | undefined;
  #check: ArgumentCheck | undefined;

  /** The same tool, as its connector's sandbox serves it. */
  readonly sandbox: CatalogTool | undefined;

  /** @param real the tool that this one stands in for, if its connector is a sandbox */
  constructor(
    readonly definition: Tool,
    readonly connector: Connector,
    sandbox?: Connector,
    readonly real?: CatalogTool,
    private readonly compiled: Compiled = new Map(),
  ) {
    this.sandbox =
      sandbox &&
      new CatalogTool({ ...definition, connector: sandbox.id }, sandbox, undefined, this, compiled);
  }

  /**
   * A digest of the tool, its connector and that one's sandbox. The timeout is left out, so changing it denies no call
   * that waits. The sandbox's form has a version of its own, so that its server cannot suspend the real tool.
   */
  get version(): string {
    return (this.#version ??= digestJson({
      tool: this.definition,
      connector: { ...this.connector, timeout: undefined },
      sandbox: this.sandbox && { ...this.sandbox.connector, timeout: undefined },
      real: this.real?.version,
    }));
  }

  /** The form of the tool that serves this effect. */
  routed({ sandbox }: Pick<Effect, 'sandbox'>): CatalogTool | undefined {
    return sandbox ? this.sandbox : this;
  }

  get risks(): Conditional<{ level: Risk; when: string }>[] {
    return (this.definition.risk ?? []).map((entry) => new Conditional(entry, this.compiled));
  }

  /** The tool's entries come before its connector's. */
  get outcomes(): Outcomes {
    return [...(this.definition.outcomes ?? []), ...(this.connector.outcomes ?? [])];
  }

  get outcomeOf(): OutcomeCheck {
    return outcomeCheckOf(this.outcomes.map((entry) => new Conditional(entry, this.compiled)));
  }

  /** Takes over the schema that the tool's earlier self has compiled, if that is unchanged. */
  inherit(earlier: CatalogTool | undefined): this {
    const textOf = ({ definition }: CatalogTool): string => JSON.stringify(definition.arguments);
    if (earlier && earlier.#check && textOf(earlier) === textOf(this)) this.#check = earlier.#check;
    return this;
  }

  checkArguments(submitted: JsonObject): JsonObject {
    return (this.#check ??= compileArguments(this.definition.arguments))(submitted);
  }
}

function* compiling(all: Conditional[]): Generator<undefined, void> {
  for (const each of all) {
    // One that does not compile denies the call that meets it.
    orInvalid(() => each.condition);
    yield;
  }
}

/** A bundle, indexed. Schemas and rules compile at their first use, so a large bundle costs little to load. */
export class Catalog {
  readonly #tools = new Map<string, CatalogTool>();
  readonly #rulesByTool = new Map<string, CatalogRule[]>();
  readonly #rulesForAll: CatalogRule[] = [];
  readonly #conditions: Compiled = new Map();
  readonly #prepared = new Map<string, Promise<void>>();
  #names: ToolNames | undefined;
  /** As it was applied, with the built-in tools that it turns on. */
  readonly bundle: Bundle;

  /** @param earlier what it has compiled is kept, where that has not changed */
  constructor(
    applied: Bundle,
    readonly version: number,
    earlier?: Catalog,
  ) {
    const bundle = (this.bundle = withBuiltIns(applied));
    const connectors = new Map(bundle.connectors.map((connector) => [connector.id, connector]));
    for (const tool of bundle.tools) {
      const connector = connectors.get(tool.connector);
      const sandbox = connectors.get(connector?.sandbox ?? '');
      if (connector)
        this.#tools.set(
          tool.name,
          new CatalogTool(tool, connector, sandbox, undefined, this.#conditions).inherit(
            earlier?.tool(tool.name),
          ),
        );
      this.#rulesByTool.set(tool.name, []);
    }
    for (const rule of bundle.rules.map((definition) => new Conditional(definition, this.#conditions))) {
      if (!rule.definition.tools) this.#rulesForAll.push(rule);
      for (const name of new Set(rule.definition.tools)) this.#rulesByTool.get(name)?.push(rule);
    }
    const ofTools = bundle.tools.flatMap(({ risk = [], outcomes = [] }) => [...risk, ...outcomes]);
    const ofConnectors = bundle.connectors.flatMap(({ outcomes = [] }) => outcomes);
    for (const { when } of [...bundle.rules, ...ofTools, ...ofConnectors]) {
      const kept = earlier && earlier.#conditions.get(when);
      if (kept) this.#conditions.set(when, kept);
    }
  }

  tool(name: string): CatalogTool | undefined {
    return this.#tools.get(name);
  }

  get names(): ToolNames {
    return (this.#names ??= new ToolNames(this.bundle.tools.map(({ name }) => name)));
  }

  rulesFor(tool: string): CatalogRule[] {
    return [...this.#rulesForAll, ...(this.#rulesByTool.get(tool) ?? [])];
  }

  /** Compiles the tool's conditions a few at a time. Otherwise its first call compiles them all, and thousands take seconds. */
  async prepare(name = ''): Promise<void> {
    const tool = this.#tools.get(name);
    if (!tool) return;
    const all = (): Conditional[] => [
      ...tool.risks,
      ...this.rulesFor(name),
      ...tool.outcomes.map((entry) => new Conditional(entry, this.#conditions)),
    ];
    const prepared = this.#prepared.get(name) ?? finishInTurns(compiling(all()));
    this.#prepared.set(name, prepared);
    await prepared;
  }

  integration(id: string): Bundle['integrations'][number] | undefined {
    return this.bundle.integrations.find((integration) => integration.id === id);
  }
}
