/** No downstream decodes a text this often, so one that still changes is refused and not followed further. */
const MOST_DECODINGS = 8;

/** An ASCII character in more bytes than UTF-8 allows, like `%c0%ae`, which lax decoders accept. */
const OVERLONG = /%(?:c|e0%8|f0%80%8)([01])%([89ab][\da-f])/gi;

/** Slashes, and the characters that a conversion to a narrower character set turns into one. */
const SEPARATOR = /[/\\\u2044\u2215\u2216\u29f5\u29f8\u29f9]/;

/** `.` or `..`, with what servers drop from a name: spaces around it, and all after a `;`, NUL, `?` or `#`. */
const DOT_SEGMENT = /^[\s+]*(\.\.?([\s+][\s+.]*)?([;\0]|$)|\.\.[?#])/;

/** What one more layer of software might make of the text. */
const decoded = (text: string): string =>
  text
    .replace(OVERLONG, (_, high: string, low: string) =>
      String.fromCharCode(Number(high) * 64 + (parseInt(low, 16) % 64)),
    )
    .replace(/%u([\da-f]{4})/gi, (_, code: string) => String.fromCharCode(parseInt(code, 16)))
    .replace(/(?:%[\da-f]{2})+/gi, (bytes) => Buffer.from(bytes.replaceAll('%', ''), 'hex').toString())
    .normalize('NFKC')
    .replaceAll('\u3002', '.')
    .replace(/[\t\n\r\p{Default_Ignorable_Code_Point}]/gu, '');

/** Whether some downstream could read a part of the text as the path segment `.` or `..`. */
export function hasDotSegment(text: string): boolean {
  let spelling = text;
  for (let round = 0; round <= MOST_DECODINGS; round++) {
    if (spelling.split(SEPARATOR).some((segment) => DOT_SEGMENT.test(segment))) return true;
    const next = decoded(spelling);
    if (next === spelling) return false;
    spelling = next;
  }
  return true;
}
