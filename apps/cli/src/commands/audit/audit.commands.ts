import { Option, type Command } from 'commander';
import {
  EXPORT_FORMATS,
  Status,
  type AuditQuery,
  type ChangeQuery,
  type ExportQuery,
  type LogName,
} from '#contracts';
import { action, dataCommand, report, type Output } from '../command.js';
import { drawChain } from '../../output/draw-chain.js';
import { addLedgerCommands, logOption, writeOut } from './ledger.commands.js';
import { listCommand, reportList, type ListOptions } from '../list-command.js';
import { server } from '../server.js';

const FILTERS: Record<Exclude<keyof AuditQuery, 'limit' | 'cursor' | 'status'>, [string, string]> = {
  requestId: ['--request-id <id>', "the workload's own id for the request"],
  intentId: ['--intent-id <id>', "Writ's id for the intent"],
  principal: ['--principal <user>', 'on whose behalf'],
  actor: ['--actor <agent>', 'by which agent'],
  session: ['--session <id>', 'the login session that began the task'],
  task: ['--task <id>', 'in this task'],
  grant: ['--grant <id>', 'under this grant'],
  tool: ['--tool <name>', 'with this tool'],
  resource: ['--resource <resource>', 'on this resource, like order:o-731'],
  reason: ['--reason <code>', 'with this reason, like outside_authority'],
  approver: ['--approver <user>', 'approved by this user'],
  externalId: ['--external-id <id>', "the downstream's id for the effect"],
  traceId: ['--trace-id <id>', 'in this W3C trace'],
  consent: ['--consent <id>', 'answered by this consent or plan'],
  tag: ['--tag <tag>', "with this tag from a rule's obligations"],
  from: ['--from <time>', 'decided at or after this RFC 3339 time'],
  to: ['--to <time>', 'decided before this RFC 3339 time'],
};

const search = (options: ListOptions & Partial<AuditQuery>): Promise<void> =>
  reportList(options, (query) => server().auditRecords(query), {
    INTENT: ({ intentId }) => intentId,
    DECIDED: ({ decisions }) => decisions[0]?.at ?? '',
    PRINCIPAL: ({ principal }) => principal,
    ACTOR: ({ actor }) => actor,
    TOOL: ({ tool }) => tool ?? '',
    STATUS: ({ outcome, timeline }) => outcome?.status ?? timeline.at(-1)?.state ?? '',
    REASON: ({ outcome }) => outcome?.reason.code ?? '',
  });

const changes = (options: ListOptions & Partial<ChangeQuery>): Promise<void> =>
  reportList(options, (query) => server().changes(query), {
    AT: ({ at }) => at,
    BY: ({ by }) => by,
    KIND: ({ kind }) => kind,
    ID: ({ id }) => id,
    ACTION: ({ action: done }) => done,
  });

async function show(intentId: string, options: Output): Promise<void> {
  report(options, await server().auditRecord(intentId), drawChain);
}

interface ExportOptions extends Omit<ExportQuery, 'format'> {
  format: 'evidence' | ExportQuery['format'];
  log?: LogName;
  redacted?: true;
  out?: string;
}

async function exportTo({ format, log, redacted, out, ...filters }: ExportOptions): Promise<void> {
  const { ledger, reports } = server();
  if (format === 'evidence' && Object.keys(filters).length > 0)
    throw new Error('Evidence is a whole log. To filter, choose another --format.');
  if (format !== 'evidence' && (log ?? redacted))
    throw new Error('--log and --redacted go only with --format evidence.');
  await writeOut(
    await (format === 'evidence'
      ? ledger.evidence({ log, redacted })
      : reports.export({ format, ...filters })),
    out,
  );
}

function addFilters(command: Command): void {
  command.addOption(new Option('--status <status>', 'with this outcome').choices(Status.options));
  for (const [flags, description] of Object.values(FILTERS)) command.option(flags, description);
}

export function addAuditCommands(program: Command): void {
  const audit = program.command('audit').description('find out who did what, on whose authority');
  addFilters(listCommand(audit, 'search', 'list audit records, newest first').action(action(search)));
  dataCommand(audit, 'show <intent>', 'draw one record, from the user to the outcome').action(action(show));
  const exporting = audit
    .command('export')
    .description('write a whole log for verify, or the matching records in another format')
    .addOption(
      new Option('--format <format>', 'only evidence can be verified')
        .choices(['evidence', ...EXPORT_FORMATS])
        .default('evidence'),
    )
    .addOption(logOption())
    .option('--redacted', 'leave argument values out of the evidence, even for auditor-sensitive')
    .option('--out <file>', 'write here, and not to standard output')
    .action(action(exportTo));
  addFilters(exporting);
  addLedgerCommands(audit);
  listCommand(audit, 'changes', 'list changes of authority and configuration; --json has before and after')
    .option('--kind <kind>', 'of this kind of thing, like user, consent or bundle')
    .option('--id <id>', 'of this one')
    .option('--by <user>', 'made by this user or agent')
    .option('--action <action>', 'like withdrawn')
    .option('--from <time>', 'at or after this RFC 3339 time')
    .option('--to <time>', 'before this RFC 3339 time')
    .action(action(changes));
}
