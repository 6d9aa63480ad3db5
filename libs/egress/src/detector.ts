import { setImmediate } from 'node:timers/promises';
import type { Print, Sought } from '#contracts';
import { digestOf, fold, LONGEST, roll, rollToken, SHORT_HINT, unescaped } from './prints.js';

const SLICE = 256 * 1024;
/** Slices overlap by enough to hold the longest print's text with each of its characters escaped twice. */
const OVERLAP = 32 * LONGEST;
const ESCAPINGS = 3;
const FILTER_BITS = 16;

const tableOf = (pattern: RegExp): boolean[] =>
  Array.from({ length: 256 }, (_, byte) => pattern.test(String.fromCharCode(byte)));
/** The bytes that tokens, and words, are made of. A match between two of them is only part of a longer one. */
const JOINING = { token: tableOf(/[a-z\d]/i), word: tableOf(/\w/) };

function standsWhole(text: Buffer, start: number, end: number, match: Print['match']): boolean {
  if (match === 'anywhere') return true;
  const joins = (at: number): boolean => JOINING[match][text[at] ?? 0] === true;
  return !(joins(start - 1) && joins(start)) && !(joins(end - 1) && joins(end));
}

/** The prints that share a hint and a length, so that one digest of the text tests them all. */
interface Alike extends Pick<Print, 'match' | 'length'> {
  labels: Map<string, string>;
}

/** Prints by their hints. The text is hashed only where its rolling hash has one's hint. */
class PrintTable {
  readonly #byShortHint = new Map<number, Alike[]>();
  readonly #byFullHint = new Map<number, Alike[]>();
  readonly #filter = new Uint8Array(2 ** FILTER_BITS);

  constructor(private readonly step: typeof roll) {}

  get isEmpty(): boolean {
    return this.#byShortHint.size + this.#byFullHint.size === 0;
  }

  add({ match, length, bits, hint, digest }: Print, label: string): void {
    const table = bits === SHORT_HINT ? this.#byShortHint : this.#byFullHint;
    const groups = table.get(hint) ?? [];
    const alike = groups.find((each) => each.match === match && each.length === length);
    if (!alike) table.set(hint, [...groups, { match, length, labels: new Map([[digest, label]]) }]);
    else if (!alike.labels.has(digest)) alike.labels.set(digest, label);
    const slots = 2 ** (FILTER_BITS - bits);
    this.#filter.fill(1, Math.floor(hint * slots), Math.ceil((hint + 1) * slots));
  }

  /** Looks at what ends from `from` to `to`. The rest of the text only shows where a token begins and ends. */
  search(text: Buffer, from = 0, to = text.length): string | undefined {
    const test = (groups: Alike[] | undefined, end: number): string | undefined => {
      for (const { match, length, labels } of groups ?? []) {
        if (end < length + from || !standsWhole(text, end - length, end, match)) continue;
        const label = labels.get(digestOf(text.subarray(end - length, end), match));
        if (label !== undefined) return label;
      }
      return undefined;
    };
    for (let end = 1, hint = 0; end <= to; end++) {
      hint = this.step(hint, text[end - 1] ?? 0);
      if (!this.#filter[hint >>> (32 - FILTER_BITS)]) continue;
      const label =
        test(this.#byShortHint.get(hint >>> (32 - SHORT_HINT)), end) ??
        test(this.#byFullHint.get(hint >>> 0), end);
      if (label !== undefined) return label;
    }
    return undefined;
  }
}

/** Finds any of many credentials by their prints, in time that is linear in the content. */
export class Detector {
  readonly #anywhere = new PrintTable(roll);
  readonly #whole = new PrintTable(rollToken);

  constructor(credentials: Sought[]) {
    for (const { label, prints } of credentials) {
      for (const print of prints)
        (print.match === 'anywhere' ? this.#anywhere : this.#whole).add(print, label);
    }
  }

  get isEmpty(): boolean {
    return this.#anywhere.isEmpty && this.#whole.isEmpty;
  }

  /** The label of a credential that the content holds. Other work goes on between its slices. */
  async find(content: Buffer): Promise<string | undefined> {
    for (let start = 0; start < content.length && !this.isEmpty; start += SLICE) {
      if (start > 0) await setImmediate();
      let text = content.toString('latin1', Math.max(start - OVERLAP, 0), start + SLICE);
      const cuts = { before: start > 0, after: start + SLICE < content.length };
      for (let layer = 0; layer <= ESCAPINGS; layer++) {
        const label = this.#anywhere.search(fold(Buffer.from(text, 'latin1'))) ?? this.#findToken(text, cuts);
        if (label !== undefined) return label;
        const inner = unescaped(text);
        if (inner === text) break;
        text = inner;
      }
    }
    return undefined;
  }

  /** Skips a match at the edge of a slice, since the token may go on there. The neighbouring slice holds it whole. */
  #findToken(text: string, { before, after }: { before: boolean; after: boolean }): string | undefined {
    if (this.#whole.isEmpty) return undefined;
    // A NUL may part two tokens, or be the other half of a character in UTF-16.
    for (const form of text.includes('\0') ? [text, text.replaceAll('\0', '')] : [text]) {
      const label = this.#whole.search(
        Buffer.from(form, 'latin1'),
        Number(before),
        form.length - Number(after),
      );
      if (label !== undefined) return label;
    }
    return undefined;
  }
}
