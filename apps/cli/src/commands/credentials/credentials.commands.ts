import { Argument, type Command } from 'commander';
import { CREDENTIAL_REVOCATION_KINDS, type CredentialRevocation, type SharedCredential } from '#contracts';
import { action, dataCommand, report, type Output } from '../command.js';
import { listCommand, reportList, type ListOptions } from '../list-command.js';
import { server } from '../server.js';
import { fields } from '../../output/terminal.js';

const describeSecret = ({ name, status, version, ageDays }: SharedCredential['secrets'][number]): string =>
  status === 'active'
    ? `${name} (version ${String(version)}, ${String(ageDays)}d old)`
    : `${name} (${status})`;

const listShared = (options: ListOptions): Promise<void> =>
  reportList(options, (query) => server().credentials.shared(query), {
    CONNECTOR: ({ connector }) => connector,
    AUTH: ({ auth }) => auth,
    'REVIEW OWNER': ({ reviewOwner }) => reviewOwner ?? 'nobody',
    'IDENTITY HEADER': ({ identityHeader }) => identityHeader ?? 'none',
    SECRETS: ({ secrets }) => secrets.map(describeSecret).join(', '),
  });

const describeRevocation = (revocation: CredentialRevocation): string[] =>
  fields({
    Revoked: `the credentials of the ${revocation.kind} ${revocation.target}`,
    Id: revocation.id,
    Reason: revocation.reason,
    By: `${revocation.by} at ${revocation.at}`,
    'Secrets erased': revocation.secrets.length > 0 ? revocation.secrets : 'none',
    'Accounts disconnected': String(revocation.connections),
    Revocations: revocation.revocations.length > 0 ? revocation.revocations : 'none',
  });

async function revoke(
  kind: CredentialRevocation['kind'],
  id: string | undefined,
  options: Output & { reason: string },
) {
  report(
    options,
    await server().credentials.revoke({ kind, id, reason: options.reason }),
    describeRevocation,
  );
}

async function show(id: string, options: Output): Promise<void> {
  report(options, await server().credentials.revocation(id), describeRevocation);
}

const listRevocations = (options: ListOptions): Promise<void> =>
  reportList(options, (query) => server().credentials.revocations(query), {
    ID: ({ id }) => id,
    REVOKED: ({ kind, target }) => `${kind} ${target}`,
    BY: ({ by }) => by,
    AT: ({ at }) => at,
  });

export function addCredentialCommands(program: Command): void {
  const credentials = program.command('credentials').description('review and revoke stored credentials');
  listCommand(credentials, 'shared', 'list the connectors on which all users share a credential').action(
    action(listShared),
  );
  dataCommand(credentials, 'revoke', 'erase secrets and disconnect accounts, for good')
    .addArgument(new Argument('<kind>', 'whose credentials').choices(CREDENTIAL_REVOCATION_KINDS))
    .argument('[id]', "the secret's name, or the connector's or the user's id")
    .requiredOption('--reason <text>', 'kept in the audit trail')
    .addHelpText('after', '\nTo see what was in flight with a credential: writ revocations show ID')
    .action(action(revoke));

  const revocations = credentials
    .command('revocations')
    .description('read earlier revocations of credentials');
  listCommand(revocations, 'list', 'list them, newest first').action(action(listRevocations));
  dataCommand(revocations, 'show <id>', 'show one').action(action(show));
}
