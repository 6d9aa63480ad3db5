import { Argument, type Command } from 'commander';
import { REVOCATION_KINDS, type RevocationRequest, type RevocationStatus } from '#contracts';
import { action, dataCommand, report, type Output } from '../command.js';
import { listCommand, reportList, type ListOptions } from '../list-command.js';
import { server } from '../server.js';
import { describeInFlight, whenSettled } from '../settlement.js';
import { fields, print } from '../../output/terminal.js';

const stateOf = ({ lifted, settled }: RevocationStatus): string =>
  lifted ? 'lifted' : settled ? 'settled' : 'settling';

const describeRevocation = (revocation: RevocationStatus): string[] =>
  fields({
    Revoked: `${revocation.kind} ${revocation.target}`,
    Reason: revocation.reason,
    By: `${revocation.by} at ${revocation.at}`,
    Revocation: revocation.id,
    State: stateOf(revocation),
    'In flight': describeInFlight(revocation),
  });

async function revoke(kind: RevocationRequest['kind'], target: string, options: Output & { reason: string }) {
  const writ = server();
  const made = await writ.revoke({ kind, id: target, reason: options.reason });
  const { id } = made;
  // Someone who revokes themselves gets a settled answer, and could not ask again.
  const settled = made.settled
    ? made
    : await whenSettled({ noun: 'revocation', command: 'revocations', id }, () => writ.revocation(id));
  report(options, settled, describeRevocation);
}

async function show(id: string, options: Output): Promise<void> {
  report(options, await server().revocation(id), describeRevocation);
}

async function lift(id: string): Promise<void> {
  await server().liftRevocation(id);
  print([`Revocation ${id} is lifted.`]);
}

const list = (options: ListOptions): Promise<void> =>
  reportList(options, (query) => server().revocations(query), {
    REVOCATION: ({ id }) => id,
    AT: ({ at }) => at,
    STATE: stateOf,
    KIND: ({ kind }) => kind,
    TARGET: ({ target }) => target,
  });

export function addRevocationCommands(program: Command): void {
  dataCommand(program, 'revoke', 'take authority back, and list the effects that were already in flight')
    .addArgument(new Argument('<kind>', 'what to revoke').choices(REVOCATION_KINDS))
    .argument('<id>', 'its id or name')
    .requiredOption('--reason <text>', 'why, for the record')
    .action(action(revoke));

  const revocations = program.command('revocations').description('look at revocations, and lift some');
  listCommand(revocations, 'list', 'list revocations').action(action(list));
  dataCommand(revocations, 'show <revocation>', 'show a revocation and what was in flight').action(
    action(show),
  );
  revocations
    .command('lift <revocation>')
    .description("lift a tool's or a connector's revocation")
    .action(action(lift));
}
