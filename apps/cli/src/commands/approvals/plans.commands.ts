import { Option, type Command } from 'commander';
import { APPROVAL_STATUSES, PlanData, type PlanItem, type PlanProgress, type PlanQuery } from '#contracts';
import { action, dataCommand, report, type Output } from '../command.js';
import { CHOICES, confirm, withVoteOptions, type Choice, type VoteOptions } from './confirm.js';
import { loadWorkload } from '../grant-file.js';
import { readInput } from '../input.js';
import { listCommand, reportList, type ListOptions } from '../list-command.js';
import { describeClaims, describeExposure, describeSpent, describeVote } from '../../output/phrases.js';
import { server } from '../server.js';
import { fields, remark } from '../../output/terminal.js';

const NOT_APPROVED = 2;

const progressFields = ({ id, requestId, status, consent, expiresAt, fingerprint }: PlanProgress) => ({
  Status: consent ? `${status}, and ${consent.status}` : status,
  Spent: consent && describeSpent(consent.spent),
  'Answer by': status === 'pending' ? expiresAt : undefined,
  Plan: id,
  Request: requestId,
  Fingerprint: fingerprint,
});

const describePlan = ({ display, vote, ...progress }: PlanItem): string[] => [
  display.title,
  '',
  ...fields({
    Tools: display.tools.flatMap(({ name, category, risk, destination, description, consequence }) => [
      `${name} (${category}, ${risk} risk) at ${destination}`,
      ...[description ?? [], consequence].flat().map((line) => `  ${line}`),
    ]),
    Resources: display.resources,
    Limits: display.limits,
    Consequence: display.consequence,
    Risk: display.risk,
    'On behalf of': display.principal,
    Through: display.chain.map(({ actor, id }) => `${actor} (grant ${id})`),
    Purpose: display.purpose,
    'Task has met': describeExposure(display.exposure),
    Unverified: describeClaims(display.unverified),
    'Answered by': vote && describeVote(vote),
    ...progressFields(progress),
  }),
];

async function propose(
  file: string,
  options: Output & { grant: string; id?: string; wait?: true },
): Promise<void> {
  const { plans } = await loadWorkload(options.grant);
  const plan = await readInput(file, PlanData);
  const onPending = ({ id }: PlanProgress): void => remark(`The plan ${id} awaits approval.`);
  const progress = await (options.wait
    ? plans.settle(plan, { id: options.id, onPending })
    : plans.propose(plan, options.id));
  report(options, progress, () => fields(progressFields(progress)));
  if (progress.status !== 'pending' && progress.status !== 'approved') process.exitCode = NOT_APPROVED;
}

async function review(choice: Choice, id: string): Promise<string> {
  const shown = await server().consents.plan(id);
  if (shown.status !== 'pending') throw new Error(`This plan is ${shown.status}, and no longer pending.`);
  await confirm(describePlan(shown), `${choice} this`, ', or pass the --fingerprint that plans show printed');
  return shown.fingerprint;
}

async function vote(choice: Choice, id: string, options: VoteOptions): Promise<void> {
  const fingerprint = options.fingerprint ?? (await review(choice, id));
  const plan = await server().consents[`${choice}Plan`](id, { fingerprint, comment: options.comment });
  report(options, plan, ({ status }) => [`Plan ${id} is ${status}.`]);
}

async function show(id: string, options: Output): Promise<void> {
  report(options, await server().consents.plan(id), describePlan);
}

const list = (options: ListOptions & Partial<PlanQuery>): Promise<void> =>
  reportList(options, (query) => server().consents.plans(query), {
    PLAN: ({ id }) => id,
    PROPOSED: ({ createdAt }) => createdAt,
    WHAT: ({ display }) => display.title,
  });

export function addPlanCommands(program: Command): Command {
  const plans = program.command('plans').description("approve a task's steps once, in advance");
  dataCommand(plans, 'propose', "ask for a plan for a grant's task")
    .argument(
      '<file>',
      'YAML or JSON: {tools, resources, limits, expiresIn?, reason?}; - reads standard input',
    )
    .requiredOption('--grant <file>', 'the file that tasks create or delegate wrote')
    .option('--id <id>', 'the request id; sending the same one again shows the plan as it is now')
    .option('--wait', 'wait for the answer')
    .addHelpText('after', `\nExits with ${NOT_APPROVED} if it was rejected, expired or cancelled.`)
    .action(action(propose));
  listCommand(plans, 'list', 'list the plans of your tasks')
    .addOption(new Option('--status <status>', 'which ones').choices(APPROVAL_STATUSES).default('pending'))
    .action(action(list));
  dataCommand(plans, 'show <plan>', 'show a plan in full, and what it has spent').action(action(show));

  const choices = {
    approve: 'let the task make these calls without asking',
    reject: 'be asked about each call instead',
  };
  for (const choice of CHOICES) {
    withVoteOptions(dataCommand(plans, `${choice} <plan>`, choices[choice])).action(
      action((id: string, options: VoteOptions) => vote(choice, id, options)),
    );
  }
  return plans;
}
