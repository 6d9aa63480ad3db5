const ATTEMPTS = 'apps/dispatch/src/attempts';
const INTENTS = 'apps/dispatch/src/intents';
const BUDGETS = 'apps/dispatch/src/budgets/budgets.ts';

/**
 * Each guard, the edits to the source that remove it, and the test or the checker's count that must then fail.
 * A test comes with a pattern for its failure, because a copy that is merely broken would fail too.
 */
export const GUARDS = [
  {
    name: 'catch-up',
    edits: [[`${INTENTS}/catch-ups.ts`, 'this.view.catchUp([tenant])', 'Promise.resolve(performance.now())']],
    test: ['e2e/authority-outage', 'dispatch sends nothing', /toEqual[^]*\/notes/],
  },
  {
    name: "a parked intent's catch-up",
    edits: [
      [
        'apps/dispatch/src/lanes/worker.ts',
        'await this.view.catchUp(claimed.map(({ row }) => row.tenant))',
        'performance.now()',
      ],
    ],
    test: ['e2e/authority-outage', 'dispatch sends nothing', /toEqual[^]*\/notes/],
  },
  {
    name: "the attempt's uniqueness",
    edits: [
      [`${INTENTS}/arrivals.service.ts`, '!known.has(row.id)', 'true'],
      [`${INTENTS}/intent-store.ts`, '(IntentRow, inserted)', "(IntentRow, inserted, 'replace')"],
      [`${ATTEMPTS}/attempts.service.ts`, 'await tx.writeAll(AttemptRow, attempts);', ''],
    ],
    test: ['e2e/once', 'an approved intent that reaches every worker', /Expected length: 1\n/],
  },
  {
    name: "the check of an outcome's row",
    edits: [[`${INTENTS}/intent-store.ts`, 'count(*) = cardinality($1)', 'true']],
    test: ['e2e/once', 'an answer that comes after the outcome', /"sequence": 1/],
  },
  {
    name: 'revalidation',
    edits: [[`${ATTEMPTS}/revalidate.ts`, "if (ruling.verdict === 'deny') return ruling;", '']],
    test: ['e2e/once', 'after a revocation it is not sent again', /Expected length: 1\n/],
  },
  {
    name: 'conditional spending',
    edits: [[BUDGETS, '(charge) => this.#used(charge)', '() => 0n']],
    test: ['e2e/budgets', 'exactly three run', /- +"limit_exceeded"/],
  },
  {
    name: "the budgets' lock",
    edits: [[BUDGETS, 'tx.lock(meters.map(({ budget }) => budget))', 'undefined']],
    test: ['e2e/budget-race', 'cannot both take', /\+ +"Third/],
    replicas: 2,
  },
  {
    name: 'saying an outcome again',
    edits: [
      [
        'apps/policy/src/outcomes/outcomes.consumer.ts',
        "isRepeat && dossier.decision.verdict === 'deny'",
        'isRepeat',
      ],
    ],
    test: ['e2e/saying-again', 'an outcome that is delivered again', /Expected length: 2\n/],
  },
  {
    name: 'storing what a topic refuses',
    edits: [['libs/database/src/outbox.ts', 'unstored.length > 0', 'false']],
    test: ['e2e/database', 'what is relayed', /"topic": "b"/],
  },
  {
    name: 'committing only what is handled',
    edits: [['libs/bus/src/kafka/inbox.ts', '{ offset: next }] = open', '{ offset: next }] = []']],
    test: ['kafka/inbox', 'commits only up to', /\+ +301/],
  },
  {
    name: 'verifying a grant at its first use',
    edits: [
      ['libs/authority-log/src/grants/grant-shelf.ts', 'claim, verified !== undefined)', 'claim, true)'],
    ],
    test: ['src/authority-view', 'neither made, hidden nor replaced', /"forged"/],
  },
  {
    name: 'versioned authority keys',
    edits: [
      ['libs/authority-log/src/authority-log.ts', '`${entity}/${version}`', 'entity'],
      // The copies would mend the log.
      ['libs/authority-log/src/authority.module.ts', ', AuthorityCopies]', ']'],
    ],
    faults: [['--only', 'compaction', '--faults', '1', '--intents', '500'], 'unauthorized effects'],
  },
];

/** @throws Error unless the guard's text stands in the source exactly once */
export function without(source, [file, guard, instead]) {
  const parts = source.split(guard);
  if (parts.length !== 2)
    throw new Error(
      `${file} holds this ${parts.length - 1} times, and not once, so update guards.ts: ${guard}`,
    );
  return parts.join(instead);
}
