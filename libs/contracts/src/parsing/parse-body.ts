import { LIMITS } from '../base/limits.js';
import { parseCall, parseJson } from './parse-json.js';
import { readYaml, type Reading } from './parse-yaml.js';
import { yamlLibrary } from './yaml-library.js';
import type { Json } from '../base/primitives.js';

/** The YAML parser needs about a kilobyte for each token, and its lexer next to nothing. */
export function isTooLongForYaml(text: string): boolean {
  const { Lexer } = yamlLibrary();
  const tokens = new Lexer().lex(text);
  for (let count = 0; count <= LIMITS.yamlTokens; count++) if (tokens.next().done) return false;
  return true;
}

/**
 * Parses what a stranger has sent. Its size alone does not bound the memory that this takes.
 * @throws InvalidInput, Problem
 */
export function* readBody(text: string, format: 'json' | 'yaml', holdsCalls = false): Reading<Json> {
  if (format === 'yaml') return yield* readYaml(text, holdsCalls, LIMITS.yamlTokens);
  return (holdsCalls ? parseCall : parseJson)(text, LIMITS.jsonValues);
}
