import {
  CREDENTIAL_REVOCATION_KINDS,
  type CredentialRevocation,
  type PageQuery,
  type SharedCredential,
} from '#contracts';
import { fields } from '../../output/terminal.js';
import type { Command } from '../command.js';
import { server } from '../server.js';

const describeSecret = ({ name, status, version, ageDays }: SharedCredential['secrets'][number]): string =>
  status === 'active'
    ? `${name} (version ${String(version)}, ${String(ageDays)}d old)`
    : `${name} (${status})`;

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

export function addCredentialCommands(program: Command): void {
  const credentials = program.subcommand('credentials', 'review and revoke stored credentials');
  credentials
    .subcommand('shared', 'list the connectors on which all users share a credential')
    .lists((query: PageQuery) => server().credentials.shared(query), {
      CONNECTOR: 'connector',
      AUTH: 'auth',
      'REVIEW OWNER': ({ reviewOwner }) => reviewOwner ?? 'nobody',
      'IDENTITY HEADER': ({ identityHeader }) => identityHeader ?? 'none',
      SECRETS: ({ secrets }) => secrets.map(describeSecret).join(', '),
    });
  credentials
    .subcommand('revoke', 'erase secrets and disconnect accounts, for good')
    .choiceArgument('<kind>', 'whose credentials to revoke', CREDENTIAL_REVOCATION_KINDS)
    .argument('[id]', "the secret's name, or the connector's or the user's id")
    .requiredOption('--reason <text>', 'why they are revoked, kept in the audit')
    .note('To see what was in flight with a credential: writ revocations show ID')
    .prints(
      (kind: CredentialRevocation['kind'], id: string | undefined, { reason }: { reason: string }) =>
        server().credentials.revoke({ kind, id, reason }),
      describeRevocation,
    );

  const revocations = credentials.subcommand('revocations', 'read earlier revocations of credentials');
  revocations
    .subcommand('list', 'list revocations of credentials, newest first')
    .lists((query: PageQuery) => server().credentials.revocations(query), {
      ID: 'id',
      REVOKED: ({ kind, target }) => `${kind} ${target}`,
      BY: 'by',
      AT: 'at',
    });
  revocations
    .subcommand('show', 'show a revocation of credentials')
    .argument('<id>', "the revocation's id")
    .prints((id: string) => server().credentials.revocation(id), describeRevocation);
}
