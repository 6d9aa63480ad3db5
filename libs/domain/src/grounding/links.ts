import { LinkifyIt } from 'linkify-it';
import tlds from 'tlds' with { type: 'json' };
import { unescaped } from './escapes.js';
import { endsWhole, UNSPACED } from './prose.js';
import type { Named } from './spellings.js';

const MOST_LINKS = 200;

const PRIVATE_DOMAINS = ['example', 'test', 'invalid', 'localhost', 'local', 'internal', 'onion'];
const linkify = new LinkifyIt({ fuzzyLink: true, fuzzyIP: true, urlAuth: true }).tlds([
  ...tlds,
  ...PRIVATE_DOMAINS,
]);

/** Ids, amounts and bare words, which most calls hold nothing but. */
const PLAIN = /^(?:[\w ,-]*|\d+\.\d+)$/;

/** Stands where a link was found. */
const FOUND = ' \0 ';

/** What some client makes a link of, though the library does not: other schemes, and none. */
const OTHER_LINK =
  /[a-z]:[/\\]{2}|(?:^|[\s"'(<=:,])[/\\]{2}[\p{L}\p{N}[]|\bwww\.\S|\b(?:https?|mailto|javascript|data|file|tel|sms):[^\s*]/iu;

/** A Markdown link whose address is anything but one found link. */
const OTHER_MARKDOWN = /\]\((?!\s?(?: \0 |< \0 >)(?:\)|\s+["']))|\]:\s*<(?! \0 >)/;

/** An attribute that leads nowhere, or whose whole value is a found link. Any other, like `style`, may hide one. */
const PLAIN_ATTRIBUTE =
  /\s(?:alt|title|class|id|lang|dir|width|height|align|border|colspan|rowspan|target|rel)=|=(?:(["']) \0 \1| \0 (?=[\s>]))/gi;

function hidesInHtml(text: string): boolean {
  // Parsers disagree on where a tag ends, so all that follows the first one is judged.
  const start = text.search(/<[a-z]|< \0 (?!>)|\b(?:href|src)\s*=/i);
  return start >= 0 && /=|<(?:style|script)/i.test(text.slice(start).replace(PLAIN_ATTRIBUTE, ' '));
}

/** Markup and punctuation that hide a bare host from the library, and not from a client. */
const GLUE = new RegExp(String.raw`[-@_*~\x60|=:/\\$+^${UNSPACED}]|\.{2,}`, 'gu');

function hidesLink(text: string): boolean {
  if (OTHER_MARKDOWN.test(text) || hidesInHtml(text)) return true;
  const rendered = unescaped(text).replace(/(?<=\w)。(?=\w)/g, '.');
  return OTHER_LINK.test(rendered) || linkify.test(rendered.replace(GLUE, ' '));
}

/** Many clients take all up to the next space into a path, whatever punctuation comes between. */
function runsOn(text: string, start: number, end: number): boolean {
  const isAttribute = /=["']$/.test(text.slice(Math.max(start - 2, 0), start));
  const hasPath = /[/?#]/.test(text.slice(start, end).replace('//', ''));
  return hasPath && !isAttribute && /^[^\s<]*[\p{L}\p{N}]/u.test(text.slice(end, end + 2048));
}

/**
 * What a mail or chat client would make clickable. A mail address is of the kind `mail`, and the rest are `url`s.
 * Undefined if there are too many, or if clients could disagree on where one leads.
 */
export function linksIn(texts: string[]): Named[] | undefined {
  if (texts.every((text) => PLAIN.test(text))) return [];
  const text = texts.join('\n').replaceAll('\0', '\uFFFD');
  const matches = linkify.match(text) ?? [];
  if (matches.length > MOST_LINKS) return undefined;
  if (
    !matches.every(
      ({ index, lastIndex }) => endsWhole(text, index, lastIndex) && !runsOn(text, index, lastIndex),
    )
  )
    return undefined;
  const between = [0, ...matches.map(({ lastIndex }) => lastIndex)].map((start, place) =>
    text.slice(start, matches[place]?.index),
  );
  if (hidesLink(between.join(FOUND))) return undefined;
  return matches.map(({ schema, raw }) =>
    schema === 'mailto:' ? { kind: 'mail', text: raw.replace(/^mailto:/i, '') } : { kind: 'url', text: raw },
  );
}
