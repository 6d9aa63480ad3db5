const LETTER = String.raw`a-z_\u0080-\uffff`;
/** Two strings with a line break between them are one, so the second keeps the first one's escapes. */
const CONTINUATION = String.raw`'[ \t\f]*(?:--[^\r\n]*)?[\r\n](?:\s|--[^\r\n]*[\r\n])*'`;
const TOKEN = new RegExp(
  [
    String.raw`--[^\r\n]*`,
    String.raw`/\*`,
    String.raw`e'(?:[^'\\]|\\[^]|''|${CONTINUATION})*'`,
    `'[^']*'`,
    String.raw`(\$(?:[${LETTER}][${LETTER}\d]*)?\$)[^]*?(?:\1|$)`,
    String.raw`((?:u&)?(?:"[^"]*")+|\$\d+|[${LETTER}][${LETTER}\d$]*|[;,()])`,
  ].join('|'),
  'gi',
);

/** Block comments nest. */
function endOfComment(sql: string, start: number): number {
  const marks = /\/\*|\*\//g;
  marks.lastIndex = start;
  for (let depth = 1; depth > 0;) {
    const mark = marks.exec(sql);
    if (!mark) return sql.length;
    depth += mark[0] === '/*' ? 1 : -1;
  }
  return marks.lastIndex;
}

/**
 * The words, quoted names, parameters and `;,()` of PostgreSQL's SQL that are outside its comments and strings, in
 * lower case. A quoted name keeps its quotes.
 */
export function sqlWords(sql: string): string[] {
  const words: string[] = [];
  const tokens = new RegExp(TOKEN);
  for (let token = tokens.exec(sql); token; token = tokens.exec(sql)) {
    if (token[0] === '/*') tokens.lastIndex = endOfComment(sql, tokens.lastIndex);
    else if (token[2] !== undefined) words.push(token[2].toLowerCase());
  }
  return words;
}

/**
 * The verbs of a statement that begins with `with`: its own, and those of the queries that it names. Most verbs can be
 * a column's name too, so only their place tells.
 */
export function* verbsIn(words: string[], verbs: string[]): Generator<{ verb: string; isNested: boolean }> {
  // For the statement and each open parenthesis: whether it is a query whose verb is still to come.
  const awaitsVerb = [true];
  for (const [index, word] of words.entries()) {
    const [before = '', isAwaited = false] = [words[index - 1], awaitsVerb.at(-1)];
    if (word === '(') awaitsVerb.push(isAwaited && ['', '(', 'as', 'materialized'].includes(before));
    else if (word === ')') awaitsVerb.pop();
    else if (isAwaited && verbs.includes(word) && !['with', 'recursive', ','].includes(before)) {
      awaitsVerb.splice(-1, 1, false);
      yield { verb: word, isNested: awaitsVerb.length > 1 };
    }
  }
}
