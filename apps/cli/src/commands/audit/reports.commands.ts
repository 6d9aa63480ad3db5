import type { Command } from 'commander';
import type { ReplayDifference } from '#client';
import { Bundle, type AlertQuery } from '#contracts';
import { action, dataCommand, report, type Output } from '../command.js';
import { readInput } from '../input.js';
import { listCommand, reportList, type ListOptions } from '../list-command.js';
import { server } from '../server.js';
import { table } from '../../output/terminal.js';

const ruled = ({ verdict, code, name }: ReplayDifference['was']): string =>
  [verdict === 'deny' ? `deny, ${code}` : verdict, ...(name === undefined ? [] : [`(${name})`])].join(' ');

async function replay({
  bundle: file,
  from,
  to,
  ...options
}: Output & { bundle?: string; from?: string; to?: string }): Promise<void> {
  const bundle = file === undefined ? undefined : await readInput(file, Bundle);
  const differences: ReplayDifference[] = [];
  const totals = await server().reports.replay({ bundle, from, to }, (difference) =>
    differences.push(difference),
  );
  const rows = differences.map(({ intentId, at, actor, tool, was, now }) => [
    intentId,
    at,
    actor,
    tool,
    ruled(was),
    ruled(now),
    now.differs?.join(', ') ?? '',
  ]);
  report(options, { ...totals, differences }, () => [
    ...(rows.length > 0
      ? [
          ...table([
            ['INTENT', 'DECIDED', 'ACTOR', 'TOOL', 'WAS', bundle ? 'WOULD BE' : 'IS NOW', 'DIFFERS IN'],
            ...rows,
          ]),
          '',
        ]
      : []),
    `${totals.different} of ${totals.same + totals.different} decisions ${bundle ? 'would change' : 'come out otherwise'}.`,
    ...(totals.notOfAuthority > 0
      ? [`${totals.notOfAuthority} more were denials that do not follow from authority alone.`]
      : []),
    ...(totals.erased > 0 ? [`${totals.erased} records have had their arguments erased.`] : []),
  ]);
  if (!bundle && totals.different > 0) process.exitCode = 2;
}

const alerts = (options: ListOptions & Partial<AlertQuery>): Promise<void> =>
  reportList(options, (query) => server().reports.alerts(query), {
    AT: ({ at }) => at,
    REASON: ({ reason }) => reason.code,
    PRINCIPAL: ({ principal = '' }) => principal,
    ACTOR: ({ actor = '' }) => actor,
    INTENT: ({ intentId = '' }) => intentId,
    MESSAGE: ({ reason }) => reason.message,
  });

const deadLetters = (options: ListOptions): Promise<void> =>
  reportList(options, (query) => server().reports.deadLetters(query), {
    AT: ({ at }) => at,
    RECORD: ({ topic, partition, offset }) => `${topic}/${partition}/${offset}`,
    GRANT: ({ grant = '' }) => grant,
    CAUSE: ({ reason }) => reason.message,
  });

export function addReportCommands(program: Command): void {
  dataCommand(
    program,
    'replay',
    'make past decisions again; exits with 2 if one differs under its own bundle',
  )
    .option('--bundle <file>', 'show which of them this bundle would change')
    .option('--from <time>', 'decided at or after this RFC 3339 time')
    .option('--to <time>', 'decided before this RFC 3339 time')
    .action(action(replay));
  listCommand(program, 'alerts', 'list alerts, newest first')
    .option('--principal <user>', 'on whose behalf')
    .option('--actor <agent>', 'by which agent')
    .option('--grant <id>', 'under this grant')
    .option('--reason <code>', 'with this reason, like limit_exceeded')
    .option('--from <time>', 'at or after this RFC 3339 time')
    .option('--to <time>', 'before this RFC 3339 time')
    .action(action(alerts));
  listCommand(
    program,
    'dead-letters',
    "list the refused records that name one of the tenant's grants",
  ).action(action(deadLetters));
}
