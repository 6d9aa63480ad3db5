import { isCelError, isCelList, isCelMap, isCelType, parse, plan } from '@bufbuild/cel';
import { timestampFromMs } from '@bufbuild/protobuf/wkt';
import { expect, it } from '@jest/globals';
import fc from 'fast-check';
import { RE2JS } from 're2js';
import { NOW, SEEDED } from '../../../../test/support/fixtures.js';
import { celEnvironment, compileCondition, toCel, TOO_COSTLY } from '../rules/conditions.js';
import { Budget } from './budget.js';
import { evaluatorOf } from './evaluator.js';
import { Pattern } from './pattern.js';

function plain(value) {
  if (isCelError(value)) return 'an error';
  if (isCelType(value)) return { type: value.name };
  return isCelList(value) || isCelMap(value) || Array.isArray(value) ? Array.from(value, plain) : value;
}

it("gives what the library's evaluator gives", () => {
  const args = { s: 'Ab-😀É', n: 2, none: null, list: [1, 'a', [2], { s: 'a' }], texts: ['a', 'B'] };
  const facts = { args: toCel(args), x: toCel({ s: 'b' }), now: timestampFromMs(NOW) };
  const leaves =
    `args args.s args.n args.none args.list args.texts args.absent absent x x.s 0 1 2 2.0 2u -1 true false null
    "" "a" "s" "-" "^A" "(" b"a" [] [1,2.0] now now.seconds int google.protobuf.Timestamp`.split(/\s+/);
  const forms =
    `A==B A!=B A<B A<=B A>B A>=B A+B A-B A&&B A||B !A A?B:C A[B] [A,B] {A:B} {"s":A}.s A.s has(A.s) size(A) A.size()
    A.contains(B) A.startsWith(B) A.endsWith(B) A.matches(B) A.lowerAscii() A.upperAscii() A.replace(B,C) A.split(B)
    A.join(B) string(A) type(A) strings.quote(A) now.getHours(A) google.protobuf.ListValue{values:A} A(in)B`
      .split(/\s+/)
      .map((form) => form.replace('(in)', ' in '));
  const loops = ['all(x,B)', 'exists(x,B)', 'exists_one(x,B)', 'map(x,B)', 'map(y,B,[x,y])', 'filter(x,B)'];
  const ranges = ['A', 'args', 'args.list', '[true,false,1]'];
  const form = fc.constantFrom(
    ...forms,
    ...ranges.flatMap((range) => loops.map((loop) => `${range}.${loop}`)),
  );
  const over = (part) =>
    fc
      .tuple(form, part, part, part)
      .map(([text, ...parts]) => text.replace(/\b[ABC]\b/g, (name) => `(${parts['ABC'.indexOf(name)]})`));
  const leaf = fc.constantFrom(...leaves);
  fc.assert(
    fc.property(over(fc.oneof(leaf, leaf, over(leaf))), (source) => {
      const { expr } = parse(source);
      expect(plain(evaluatorOf(celEnvironment, expr)(facts, new Budget(Infinity)))).toEqual(
        plain(plan(celEnvironment, expr)(facts)),
      );
    }),
    { ...SEEDED, numRuns: 500 },
  );
});

it('finds what RE2JS finds', () => {
  const atom = fc.constantFrom(
    ...String.raw`a B . \w \b \B ^ $ \z [^a] 😀 \n \pL (?i:é) (?m:^) (?m:$) (?s:.) (a|)`.split(' '),
  );
  const piece = fc.tuple(atom, fc.constantFrom('', '', '*', '+?', '{2}', '|')).map((parts) => parts.join(''));
  const text = fc.string({ unit: fc.constantFrom('a', 'B', ' ', '\n', 'É', '😀'), maxLength: 5 });
  fc.assert(
    fc.property(fc.array(piece, { maxLength: 4 }), fc.array(text, { minLength: 5 }), (pieces, texts) => {
      const source = pieces.join('');
      const [search, theirs] = [new Pattern(source).searcher(new Budget(Infinity)), RE2JS.compile(source)];
      expect(texts.map(search)).toEqual(texts.map((each) => theirs.matcher(each).find()));
    }),
    { ...SEEDED, numRuns: 300 },
  );
});

const ids = Array.from({ length: 3000 }, (_, index) => index);
const large = {
  args: toCel({
    ids,
    people: ids.slice(0, 1000).map((id) => ({ address: `person${id}@example.com`, domain: 'example.com' })),
    byId: Object.fromEntries(ids.map((id) => [id, id])),
    text: 'The quick brown fox, 12 times. '.repeat(6500),
    noise: ids.map((id) => (id * 2654435761).toString(2)).join(''),
  }),
};

it.each([
  'args.ids.all(id, id >= 0 && id < 5000)',
  'args.ids.filter(id, id > 5).map(id, [id]).size() == 2994',
  'args.people.all(p, p.domain in ["a.example", "example.com"] && p.address.matches("^[a-z0-9]+@"))',
  '!["secret", "token", "password"].exists(word, args.text.lowerAscii().contains(word))',
  String.raw`!args.text.matches(r"(?i)password|\b\d{3}-\d{2}-\d{4}\b")`,
  'args.text.replace("fox", "").split(". ").size() > size(args.text) / 100',
])('has room for %s', (source) => expect(compileCondition(source)(large)).toBe(true));

it('has room to look for a hundred words in varied text', () => {
  const words = ids.slice(1, 601).map((id) => (id * 2654435761).toString(36));
  const sought = words.slice(0, 100).map((word) => [...word].reverse().join(''));
  const holds = compileCondition(`args.matches("(?i)${sought.join('|')}")`);
  expect(holds({ args: words.slice(100).join(' ') })).toBe(false);
  expect(holds({ args: `${words.slice(100).join(' ')} ${sought[99]}` })).toBe(true);
});

it.each([
  'args.ids.exists(a, args.ids.filter(b, b == a).size() > 1) || true',
  'args.ids.all(a, a in args.ids)',
  'args.ids.all(a, args.people == args.people)',
  'args.ids.all(a, args.absent)',
  'args.ids.all(a, args.text.contains("!") == false)',
  'args.ids.all(a, args.ids + args.ids != [])',
  'args.ids.all(a, !(1 in args.byId))',
  'args.ids.all(a, timestamp(0).getHours("Asia/Tokyo") > 0)',
  'args.text.replace("", args.text) == ""',
  'args.text.split("").join(args.text) == ""',
  'args.noise.matches("1[01]{200}2")',
  '"a".matches(args.text)',
  `[args.text]${'.map(x, x + x)'.repeat(30)} == []`,
  `[1]${'.map(x, [x, x])'.repeat(40)}.all(x, x == x)`,
])('stops %#', (source) => expect(compileCondition(source)(large)).toBe(TOO_COSTLY));
