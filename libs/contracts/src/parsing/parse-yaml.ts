import type { CST, Document } from 'yaml';
import { InvalidInput, messageOf, Unreadable, type Fault } from '../base/invalid-input.js';
import { isLargeInteger, LargeInteger, stringifyExactly } from '../base/large-integers.js';
import { LIMITS } from '../base/limits.js';
import { Problem } from '../base/problems.js';
import { isExactNumber, parseCall } from './parse-json.js';
import { expandAliases, TOO_DEEP } from './yaml-aliases.js';
import { yamlLibrary } from './yaml-library.js';
import type { Json } from '../base/primitives.js';

// Only what JSON can hold: keys are text as written, and there are no sets, ordered maps or binaries.
const AS_JSON = { schema: 'core', stringKeys: true, resolveKnownTags: false, merge: true } as const;

/** YAML counts a lone CR as a line break. The parser does not, so a comment would swallow the next line. */
const withLineFeeds = (text: string): string => text.replace(/\r(?!\n)/g, '\n');

/** The text's nodes, each with its place in the text. */
export const yamlDocument = (text: string): Document =>
  yamlLibrary().parseDocument(withLineFeeds(text), { ...AS_JSON, prettyErrors: false });

/** It yields where other work can run. */
export type Reading<Result> = Generator<undefined, Result>;

/** The parser's stack also holds the document, and the value that is being read. */
const MOST_OPEN = LIMITS.nesting + 2;

function* readDocument(source: string, holdsCalls: boolean, mostTokens: number): Reading<Document> {
  const yaml = yamlLibrary();
  const text = withLineFeeds(source);
  const refuse = (faults: Fault[]): Unreadable => {
    const [{ offset = 0, message } = { message: '' }] = faults;
    return new Unreadable(`line ${text.slice(0, offset).split('\n').length}: ${message}`, faults);
  };

  // The parser keeps its own stack, so depth is known here before anything recurses.
  const parser = new yaml.Parser();
  const tokens: CST.Token[] = [];
  let count = 0;
  for (const lexeme of new yaml.Lexer().lex(text)) {
    tokens.push(...parser.next(lexeme));
    if (parser.stack.length > MOST_OPEN)
      throw refuse([{ path: [], message: TOO_DEEP, offset: parser.offset - 1 }]);
    if (++count > mostTokens)
      throw new Problem('too_large', `YAML may have at most ${mostTokens} tokens. Send it as JSON.`);
    if (count % 500 === 0) yield;
  }
  tokens.push(...parser.end());
  const [document, second] = new yaml.Composer({ ...AS_JSON, uniqueKeys: false }).compose(
    tokens,
    true,
    text.length,
  );
  yield;
  if (!document) throw new InvalidInput('the document is empty');

  const faults: Fault[] = [];
  const note = (offset: number | undefined, message: string): void =>
    void faults.push({ path: [], message, offset });
  for (const { pos, message } of [...document.errors, ...document.warnings]) note(pos[0], message);
  if (second) note(second.range[0], 'there is more than one document');
  yaml.visit(document, {
    Scalar(_key, scalar) {
      const { value, source: literal = '', range } = scalar;
      if (typeof value !== 'number' || isExactNumber(literal, value)) return;
      if (holdsCalls && isLargeInteger(literal)) scalar.value = new LargeInteger(literal);
      else note(range?.[0], 'this number cannot be kept exactly; write it in decimal, or quote it');
    },
  });
  yield;

  const all = [...faults, ...expandAliases(document, (fault) => refuse([fault]))];
  if (all.length > 0) throw refuse(all.sort((a, b) => (a.offset ?? 0) - (b.offset ?? 0)));
  if (document.contents === null) throw new InvalidInput('the document is empty');
  return document;
}

function* toJson(document: Document): Reading<Json> {
  const value: unknown = document.toJS();
  yield;
  const text = stringifyExactly(value);
  yield;
  try {
    return parseCall(text);
  } catch (error) {
    if (!(error instanceof Unreadable)) throw error;
    // The error's offsets are in the JSON text and not in the YAML, so they are dropped.
    throw new Unreadable(
      error.message,
      error.faults.map(({ path, message }) => ({ path, message })),
    );
  }
}

/** `parseYaml`, in parts. @throws InvalidInput, and Problem past so many tokens */
export function* readYaml(text: string, holdsCalls: boolean, mostTokens = Infinity): Reading<Json> {
  try {
    return yield* toJson(yield* readDocument(text, holdsCalls, mostTokens));
  } catch (error) {
    if (error instanceof InvalidInput || error instanceof Problem) throw error;
    throw new InvalidInput(messageOf(error).includes('call stack') ? TOO_DEEP : messageOf(error));
  }
}

/**
 * Parses YAML under the same rules as `parseJson`, or as `parseCall` if it holds calls' arguments.
 * @throws InvalidInput
 */
export function parseYaml(text: string, holdsCalls = false): Json {
  const reading = readYaml(text, holdsCalls);
  for (let part = reading.next(); ; part = reading.next()) if (part.done) return part.value;
}
