import { RE2JS } from 're2js';
import type { Budget } from './budget.js';

/** One instruction of the program that RE2JS compiles. A spec compares this reading of it with RE2JS's own. */
interface Instruction {
  op: number;
  out: number;
  arg: number;
  runes: number[];
  matchRune(rune: number): boolean;
}

const [ALT, ALT_MATCH, CAPTURE, EMPTY_WIDTH, MATCH, NOP] = [1, 2, 3, 4, 6, 7];
const [RUNE, RUNE1, RUNE_ANY, RUNE_ANY_NOT_NL] = [8, 9, 10, 11];
const [BEGIN_LINE, END_LINE, BEGIN_TEXT, END_TEXT, BOUNDARY, NO_BOUNDARY] = [1, 2, 4, 8, 16, 32];
const [EDGE, NEWLINE, SPACE, LETTER] = [-1, 10, 32, 97];

/** The character that stands for this one in assertions like `\b` and `$`. */
const kindOf = (rune: number): number =>
  rune === EDGE || rune === NEWLINE ? rune : /\w/.test(String.fromCodePoint(rune)) ? LETTER : SPACE;

const assertionsBetween = (before: number, after: number): number =>
  (before === EDGE ? BEGIN_TEXT | BEGIN_LINE : before === NEWLINE ? BEGIN_LINE : 0) |
  (after === EDGE ? END_TEXT | END_LINE : after === NEWLINE ? END_LINE : 0) |
  ((before === LETTER) === (after === LETTER) ? NO_BOUNDARY : BOUNDARY);

function takes(instruction: Instruction, rune: number): boolean {
  const { op, runes } = instruction;
  if (op === RUNE) return instruction.matchRune(rune);
  return op === RUNE1 ? rune === runes[0] : op === RUNE_ANY || (op === RUNE_ANY_NOT_NL && rune !== NEWLINE);
}

const past = (instructions: Instruction[], rune: number): number[] =>
  rune === EDGE ? [] : instructions.filter((each) => takes(each, rune)).map(({ out }) => out);

const PART =
  /\\Q.*?(?:\\E|$)|\\[pPx]\{\w*\}|\\.|\[\^?\]?(?:\[:\^?\w+:\]|\\.|[^\]\\])*\]?|\{(\d+)(?:,(\d*))?\}|./gs;

/** What compiling takes, found without compiling. Each count, like `{20}`, copies what it repeats. */
export function stepsToCompile(source: string): number {
  if (source.length > 100_000) return Infinity;
  const ignoresCase = /\(\?[a-zU]*i/.test(source);
  const outer: number[] = [];
  let [states, last, tables] = [0, 0, 0];
  for (const [part, least, most] of source.matchAll(PART)) {
    tables += 50_000 * (part.match(/\\[pP]/g)?.length ?? 0);
    // To ignore case, each character of a range is looked up.
    if (ignoresCase) tables += 2_000_000 * (part.match(/-(?:\\x\{|[\u0600-\uffff])/g)?.length ?? 0);
    if (part === '(') {
      outer.push(states);
      states = 0;
    } else if (part === ')') {
      last = states + 2;
      states = (outer.pop() ?? 0) + last;
    } else if (least === undefined) {
      last = part.startsWith('\\Q') ? part.length : 1;
      states += last;
    } else {
      last = (last + 1) * Math.min(1000, Math.max(1, Number(least), Number(most ?? 0)));
      states += last;
    }
  }
  return 5000 + tables + 100 * source.length + 200 * outer.reduce((sum, each) => sum + each, states);
}

/** The instructions that wait for the next character, and where each character that was met here led. */
interface State {
  waiting: number[];
  before: number;
  next: Map<number, State | boolean>;
  /** The same for ASCII, where an array is faster. */
  ascii: (State | boolean | undefined)[];
}

/**
 * An RE2 pattern whose search counts its real work. RE2JS's own cannot be stopped, and takes from 20 ns to 60 µs for a
 * character, so no price by size could both admit ordinary patterns and bound the others.
 */
export class Pattern {
  readonly #program: { inst: Instruction[]; start: number };

  /** @throws Error if it is no pattern */
  constructor(source: string) {
    this.#program = (RE2JS.compile(source).re2() as unknown as { prog: never }).prog;
  }

  /** A test that learns as it goes. What it has learnt makes it cheaper, so it must not outlive the budget. */
  searcher(budget: Budget): (text: string) => boolean {
    const states = new Map<string, State>();
    const advance = this.#advancer(budget);
    const first: State = { waiting: [], before: EDGE, next: new Map(), ascii: [] };
    const learn = (from: State, rune: number): State | boolean => {
      const waiting = advance(from, rune);
      let to: State | boolean = waiting === true;
      if (waiting !== true && rune !== EDGE) {
        const before = kindOf(rune);
        const key = `${before} ${waiting.join()}`;
        to = states.get(key) ?? { waiting, before, next: new Map(), ascii: [] };
        states.set(key, to);
      }
      from.next.set(rune, to);
      return to;
    };
    return (text) => {
      budget.spend(10 + text.length);
      let state: State | boolean = first;
      for (let index = 0; typeof state !== 'boolean'; index++) {
        const rune = text.codePointAt(index) ?? EDGE;
        if (rune > 0xffff) index++;
        state =
          rune >= 0 && rune < 128
            ? (state.ascii[rune] ??= learn(state, rune))
            : (state.next.get(rune) ?? learn(state, rune));
      }
      return state;
    };
  }

  /**
   * Gives true if a match ends before a character, and otherwise the instructions that wait after it. A match can begin
   * anywhere, so that part is worked out once for all states: in a list of words it is nearly all of the work.
   */
  #advancer(budget: Budget): (from: State, rune: number) => number[] | true {
    const openings = new Map<number, Instruction[] | true>();
    const beginnings = new Map<number, number[]>();
    return ({ waiting, before }, rune) => {
      budget.spend(100);
      const holding = assertionsBetween(before, kindOf(rune));
      const opening = openings.get(holding) ?? this.#reach([this.#program.start], holding, budget);
      openings.set(holding, opening);
      const ongoing = this.#reach(waiting, holding, budget);
      if (opening === true || ongoing === true) return true;

      const key = 64 * rune + holding;
      if (!beginnings.has(key)) budget.spend(3 * opening.length);
      const begun = beginnings.get(key) ?? past(opening, rune);
      beginnings.set(key, begun);
      budget.spend(10 * begun.length);
      return [...new Set([...begun, ...past(ongoing, rune)])].sort((a, b) => a - b);
    };
  }

  /** The instructions that these lead to without a character, or true if one of them is a match. */
  #reach(from: number[], holding: number, budget: Budget): Instruction[] | true {
    const reached = new Set(from);
    const ends: Instruction[] = [];
    for (const at of reached) {
      budget.spend(20);
      const instruction = this.#program.inst[at];
      if (!instruction) continue;
      const { op, out, arg } = instruction;
      if (op === MATCH) return true;
      if (op === ALT || op === ALT_MATCH) reached.add(out).add(arg);
      else if (op === CAPTURE || op === NOP || (op === EMPTY_WIDTH && (arg & ~holding) === 0))
        reached.add(out);
      else ends.push(instruction);
    }
    return ends;
  }
}
