import { _, Name, type Ajv } from 'ajv';
import { RE2JS } from 're2js';
import { isJsonObject, type Json } from '#contracts';
import { canonicalJson } from '#crypto';
import { Budget } from '../../steps/budget.js';
import { Pattern, stepsToCompile } from '../../steps/pattern.js';

const OVER_ITEMS = ['items', 'additionalItems', 'unevaluatedItems', 'contains'];
const OVER_KEYS = /^(?:(?:additional|unevaluated|pattern|min|max)Properties|propertyNames)$/;

/** What generating the code for a keyword, or for one of the schemas that it lists, takes. */
const PART_TO_COMPILE = 10_000;

const membersOf = (value: unknown): unknown[] =>
  typeof value === 'object' && value !== null ? Object.values(value) : [];

const lengthOf = (value: unknown): number => (value === undefined ? 0 : JSON.stringify(value).length);

const isContainer = (value: unknown): boolean => typeof value === 'object' && value !== null;

/** The `url` format's expression reads the text again for each `:` with each `@`, and `regex` compiles its text. */
const stepsForFormat = (format: unknown, text: string): number =>
  text.length *
  (format === 'url' ? 2 * text.split(':').length * text.split('@').length : format === 'regex' ? 200 : 2);

/** Counts the steps of one schema: of compiling it, and then of each validation. */
export class SchemaMeter {
  #budget = new Budget(0);
  readonly #searchers = new Map<Pattern, (text: string) => boolean>();
  /** Each error and each `$ref` escapes the keys above it again. */
  #forLongKeys = 0;

  constructor(private readonly compiling: Budget) {}

  /** Validation is synchronous, so there is only ever one. @throws OutOfSteps */
  within<Result>(budget: Budget, validate: () => Result): Result {
    [this.#budget, this.#forLongKeys] = [budget, 0];
    try {
      return validate();
    } finally {
      this.#searchers.clear();
    }
  }

  spend(steps: number): void {
    this.#budget.spend(steps);
  }

  /** Ajv's option `code.regExp`. */
  get regExp() {
    const known = new Map<string, Pattern>();
    const compile = (source: string) => {
      if (!known.has(source)) this.compiling.spend(stepsToCompile(source));
      const pattern = known.get(source) ?? new Pattern(RE2JS.translateRegExp(source));
      known.set(source, pattern);
      return { test: (text: string) => this.#searcherOf(pattern)(text), toString: () => source };
    };
    return Object.assign(compile, { code: 're2js' });
  }

  /** Makes the code of each keyword pay before it runs. */
  install(ajv: Ajv): Ajv {
    // One function for all, since Ajv takes quadratic time over those that its code refers to.
    const prices: ((data: unknown, errors: number) => void)[] = [];
    const ref = (index: number, data: unknown, errors: number) => prices[index]?.(data, errors);
    for (const rule of Object.values(ajv.RULES.all)) {
      if (typeof rule !== 'object' || !('code' in rule.definition)) continue;
      const { definition } = rule;
      const code: typeof definition.code = (context, type) => {
        const pay = context.gen.scopeValue('func', { ref });
        const index = prices.push(this.#priceOf(context)) - 1;
        context.gen.code(_`${pay}(${index}, ${context.data}, ${new Name('errors')})`);
        definition.code(context, type);
      };
      rule.definition = { ...definition, code };
    }
    // Ajv's own compares each object with every other.
    return ajv.removeKeyword('uniqueItems').addKeyword({
      keyword: 'uniqueItems',
      type: 'array',
      schemaType: 'boolean',
      errors: false,
      error: { message: 'must NOT have duplicate items' },
      validate: (isWanted: boolean, items: Json[]) => !isWanted || this.#areUnique(items),
    });
  }

  #searcherOf(pattern: Pattern): (text: string) => boolean {
    const search = this.#searchers.get(pattern) ?? pattern.searcher(this.#budget);
    this.#searchers.set(pattern, search);
    return search;
  }

  #areUnique(items: Json[]): boolean {
    const [scalars, texts] = [new Set<Json>(), new Set<string>()];
    for (const item of items) {
      const text = isContainer(item) ? canonicalJson(item) : undefined;
      this.spend(10 + (text ? 100 + 8 * text.length : typeof item === 'string' ? item.length / 8 : 0));
      if (text === undefined) scalars.add(item);
      else texts.add(text);
    }
    return scalars.size + texts.size === items.length;
  }

  #priceOf({ keyword, schema }: { keyword: string; schema: unknown }) {
    const isValues = keyword === 'enum' || keyword === 'const';
    const isOneSchema =
      /(?:[iI]tems|(?:additional|unevaluated)Properties)$/.test(keyword) && !Array.isArray(schema);
    const members = keyword === 'const' ? [schema] : isOneSchema ? [] : membersOf(schema);
    this.compiling.spend(
      PART_TO_COMPILE * (1 + (isValues ? Math.min(members.length, 200) / 10 : members.length)),
    );
    // A default is copied into each value that lacks it.
    const defaults = isValues ? 0 : lengthOf(members.map((each) => (isJsonObject(each) ? each.default : 0)));
    const lists = keyword.startsWith('dependen') ? members.flatMap(membersOf).length : 0;
    const fixed = 12 + members.length * (isValues ? 1 : 2) + defaults + 2 * lists;
    const containers = isValues ? members.filter(isContainer).length : 0;
    const [isOverItems, isOverKeys] = [OVER_ITEMS.includes(keyword), OVER_KEYS.test(keyword)];
    const isOverText = keyword === 'minLength' || keyword === 'maxLength';

    return (data: unknown, errors: number): void => {
      // A `$ref` that fails copies the errors so far.
      let steps = fixed + this.#forLongKeys * (1 + members.length) + errors / 8;
      if (typeof data === 'string') {
        steps += keyword === 'format' ? stepsForFormat(schema, data) : isOverText ? data.length / 2 : 0;
      } else if (isOverItems && Array.isArray(data)) {
        steps += data.length * (3 + this.#forLongKeys);
      } else if (isOverKeys && isJsonObject(data)) {
        for (const key of Object.keys(data)) {
          if (key.length > 1000) this.#forLongKeys = Math.max(this.#forLongKeys, key.length);
          steps += 15 + key.length / 4;
        }
      } else if (containers > 0 && isContainer(data)) steps += containers * lengthOf(data);
      this.spend(steps);
    };
  }
}
