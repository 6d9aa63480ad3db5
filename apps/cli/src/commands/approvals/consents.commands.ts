import { Option, type Command } from 'commander';
import { Consent, ConsentRequest, type ConsentItem, type ConsentQuery, type Reviewed } from '#contracts';
import { action, dataCommand, report, type Output } from '../command.js';
import { readInput } from '../input.js';
import { listCommand, reportList, type ListOptions } from '../list-command.js';
import { describeSpent, describeTotals, listed } from '../../output/phrases.js';
import { addPlanCommands } from './plans.commands.js';
import { server } from '../server.js';
import { describeInFlightBriefly, settlementOf } from '../settlement.js';
import { fields } from '../../output/terminal.js';

const holderOf = ({ agent, task = '' }: Pick<ConsentItem, 'agent' | 'task'>): string =>
  agent ?? `the task ${task}`;

const describeConsent = ({ limits, hours, ...consent }: Reviewed<ConsentItem>): string[] =>
  fields({
    Consent: `${consent.id} (${consent.kind})`,
    Status: consent.status,
    For: `${holderOf(consent)}, on behalf of ${consent.principal}`,
    Tools: consent.tools.map(({ name }) => {
      if (consent.changedTools.includes(name)) return `${name} (changed since, so no longer covered)`;
      return consent.unlimitedTools.includes(name)
        ? `${name} (moves money with no limit, so not covered)`
        : name;
    }),
    Resources: consent.resources,
    'Matches nothing yet': consent.unmatched,
    Calls: limits.calls === undefined ? 'no limit' : `at most ${limits.calls}`,
    'Each at most': limits.each && describeTotals([limits.each]),
    'In all at most': limits.spend && describeTotals(limits.spend),
    Hours:
      hours &&
      `${hours.from} to ${hours.to} in ${hours.timeZone}${hours.days ? `, on ${listed(hours.days)}` : ''}`,
    Spent: describeSpent(consent.spent),
    Given: `by ${consent.givenBy} at ${consent.createdAt}`,
    Expires: consent.expiresAt,
    Revocation: consent.revocation,
  });

async function give(file: string, options: Output): Promise<void> {
  const { consents } = server();
  report(options, await consents.give(await readInput(file, ConsentRequest)), describeConsent);
}

async function show(id: string, options: Output): Promise<void> {
  report(options, await server().consents.get(id), describeConsent);
}

function addWithdrawal(parent: Command, noun: string, method: 'withdraw' | 'withdrawPlan'): void {
  const withdraw = async (id: string, options: Output & { reason?: string }): Promise<void> => {
    const writ = server();
    const { id: revocation } = await writ.consents[method](id, options.reason);
    const settled = await settlementOf(writ, 'withdrawal', revocation);
    report(options, settled, () =>
      fields({
        Withdrawn: settled.target,
        Revocation: settled.id,
        'In flight': describeInFlightBriefly(settled),
      }),
    );
  };
  dataCommand(parent, `withdraw <${noun}>`, 'take it back, and list the effects that were already in flight')
    .option('--reason <text>', 'why, for the record')
    .action(action(withdraw));
}

const list = (options: ListOptions & Partial<ConsentQuery>): Promise<void> =>
  reportList(options, (query) => server().consents.list(query), {
    CONSENT: ({ id }) => id,
    STATUS: ({ status }) => status,
    FOR: holderOf,
    SPENT: ({ spent }) => describeSpent(spent),
    EXPIRES: ({ expiresAt }) => expiresAt,
    TOOLS: ({ tools }) => listed(tools.map(({ name }) => name)),
  });

export function addConsentCommands(program: Command): void {
  const consents = program.command('consents').description('say yes in advance, within limits');
  dataCommand(consents, 'give', 'let an agent make some calls without asking')
    .argument(
      '<file>',
      'YAML or JSON: {agent, tools, resources, expiresIn, limits, hours?}; - reads standard input',
    )
    .action(action(give));
  listCommand(consents, 'list', "list your consents and approved plans, or as an admin everyone's")
    .addOption(new Option('--kind <kind>', 'which ones').choices(Consent.shape.kind.options))
    .action(action(list));
  dataCommand(consents, 'show <consent>', 'show a consent, and what it has spent').action(action(show));
  addWithdrawal(consents, 'consent', 'withdraw');
  addWithdrawal(addPlanCommands(program), 'plan', 'withdrawPlan');
}
