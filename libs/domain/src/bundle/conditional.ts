import { compileCondition, type Condition } from '../rules/conditions.js';

/** One catalog's conditions, by their text. */
export type Compiled = Map<string, Condition>;

/** A rule, a risk level or an entry of `outcomes`, whose condition compiles at its first use. */
export class Conditional<Definition extends { when: string } = { when: string }> {
  constructor(
    readonly definition: Definition,
    private readonly compiled: Compiled,
  ) {}

  get isCompiled(): boolean {
    return this.compiled.has(this.definition.when);
  }

  /** @throws InvalidInput */
  get condition(): Condition {
    const { when } = this.definition;
    const known = this.compiled.get(when);
    if (known) return known;
    const condition = compileCondition(when);
    this.compiled.set(when, condition);
    return condition;
  }
}
