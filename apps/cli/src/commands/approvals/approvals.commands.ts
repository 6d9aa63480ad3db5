import { writeFile } from 'node:fs/promises';
import { Option, type Command } from 'commander';
import type { WritClient } from '#client';
import { APPROVAL_STATUSES, LIMITS, type ApprovalItem, type InboxQuery } from '#contracts';
import { action, dataCommand, report, type Output } from '../command.js';
import { CHOICES, confirm, withVoteOptions, type Choice, type VoteOptions } from './confirm.js';
import { describeApproval, describeGroup } from '../../output/describe-approval.js';
import { loadWorkload } from '../grant-file.js';
import { listCommand, reportList, type ListOptions } from '../list-command.js';
import { describeTotals } from '../../output/phrases.js';
import { server } from '../server.js';
import { print } from '../../output/terminal.js';

const describeAnswer = ({ requestId, status }: ApprovalItem): string[] => [
  status === 'pending'
    ? `Your approval is recorded. Request ${requestId} needs more.`
    : `Request ${requestId} is ${status}.`,
];

/** Gives the fingerprint of exactly what was shown, once the person agrees. */
async function review(writ: WritClient, choice: Choice, id: string): Promise<string> {
  const shown = await writ.approval(id);
  if (shown.status !== 'pending') throw new Error(`This request is ${shown.status}, and no longer pending.`);
  await confirm(
    describeApproval(shown),
    `${choice} this`,
    ', or pass the --fingerprint that approvals show printed',
  );
  return shown.fingerprint;
}

async function vote(choice: Choice, id: string, options: VoteOptions): Promise<void> {
  const writ = server();
  const fingerprint = options.fingerprint ?? (await review(writ, choice, id));
  report(options, await writ[choice](id, { fingerprint, comment: options.comment }), describeAnswer);
}

/** A request that joins the group while the person reads is not answered. */
async function voteOnGroup(choice: Choice, id: string, options: VoteOptions): Promise<void> {
  const { inbox } = server();
  const group = (await inbox.groups().all()).find((each) => each.id === id);
  if (!group) throw new Error('Nothing in such a group waits for you. See: writ approvals groups');
  const requests = group.requests.map(({ id, fingerprint }) => ({ id, fingerprint }));
  await confirm(describeGroup(group), `${choice} all ${requests.length}`);

  const items: ApprovalItem[] = [];
  while (requests.length > 0) {
    const votes = { requests: requests.splice(0, LIMITS.pageSize), comment: options.comment };
    items.push(...(await inbox[`${choice}All`](votes)));
  }
  report(options, { items, next: null }, () => items.flatMap(describeAnswer));
}

async function show(id: string, options: Output): Promise<void> {
  report(options, await server().approval(id), describeApproval);
}

async function download(id: string, digest: string, { out }: { out: string }): Promise<void> {
  const bytes = await server().inbox.attachment(id, digest);
  await writeFile(out, bytes, { flag: 'wx', mode: 0o600 });
  print([`Saved ${bytes.length} bytes in ${out}. They come from the agent, so open them with care.`]);
}

async function cancel(id: string, options: Output & { grant?: string }): Promise<void> {
  if (options.grant === undefined) {
    report(options, await server().inbox.cancel(id), describeAnswer);
    return;
  }
  report(options, await (await loadWorkload(options.grant)).approvals.cancel(id), ({ status }) => [
    status === 'cancelled'
      ? `Request ${id} is cancelled.`
      : `Request ${id} does not await approval. If it comes to, it is cancelled then.`,
  ]);
}

const list = (options: ListOptions & Partial<InboxQuery>): Promise<void> =>
  reportList(options, (query) => server().inbox.list(query), {
    APPROVAL: ({ id }) => id,
    REQUEST: ({ requestId }) => requestId,
    EXPIRES: ({ expiresAt }) => expiresAt,
    'YOU CAN': ({ mayApprove }) => (mayApprove ? 'answer' : 'reject'),
    WHAT: ({ display }) => display.title,
  });

const listGroups = (options: ListOptions): Promise<void> =>
  reportList(options, (query) => server().inbox.groups(query), {
    GROUP: ({ id }) => id,
    'IN ALL': ({ totals }) => describeTotals(totals),
    WHAT: ({ title }) => title,
  });

export function addApprovalCommands(program: Command): void {
  const approvals = program.command('approvals').description('review what agents ask to do');
  listCommand(approvals, 'list', 'list the requests that are yours to answer, or made on your behalf')
    .addOption(new Option('--status <status>', 'which ones').choices(APPROVAL_STATUSES).default('pending'))
    .addOption(
      new Option('--as <part>', 'only those that you can approve, or those made on your behalf').choices([
        'approver',
        'principal',
      ]),
    )
    .action(action(list));
  dataCommand(approvals, 'show <approval>', 'show a request in full').action(action(show));
  listCommand(approvals, 'groups', 'list what waits for you, with similar requests together').action(
    action(listGroups),
  );

  const choices = { approve: 'let exactly this effect run, once', reject: 'deny the intent' };
  for (const choice of CHOICES) {
    withVoteOptions(dataCommand(approvals, `${choice} <approval>`, choices[choice])).action(
      action((id: string, options: VoteOptions) => vote(choice, id, options)),
    );
    dataCommand(
      approvals,
      `${choice}-group <group>`,
      `show a group's requests, ask, and ${choice} those shown`,
    )
      .option('--comment <text>', 'kept in each audit record')
      .action(action((id: string, options: VoteOptions) => voteOnGroup(choice, id, options)));
  }
  approvals
    .command('download <approval> <digest>')
    .description("save one of a request's attachments")
    .requiredOption('--out <file>', 'a new file')
    .action(action(download));
  dataCommand(approvals, 'cancel', 'take back a call that awaits approval')
    .argument('<id>', "the approval's id, or with --grant the request id")
    .option('--grant <file>', 'cancel as the workload; left out, as the principal')
    .action(action(cancel));
}
