import { Argument, type Command } from 'commander';
import { SUBJECT_ATTRIBUTES, type Provisioning } from '#contracts';
import { action, dataCommand, report, type Output } from '../command.js';
import { listCommand, reportList, type ListOptions } from '../list-command.js';
import { server } from '../server.js';
import { fields } from '../../output/terminal.js';

async function subject(attribute: Provisioning['subject'] | undefined, options: Output): Promise<void> {
  const { directory } = server();
  const settings = await (attribute
    ? directory.putProvisioning({ subject: attribute })
    : directory.provisioning());
  report(options, settings, ({ subject }) => [`A token's sub is the ${subject} of a SCIM user.`]);
}

async function createToken(name: string, options: Output & { expiresIn?: string }): Promise<void> {
  const writ = server();
  const created = await writ.directory.createScimToken({ name, expiresIn: options.expiresIn });
  report(options, created, ({ id, token, expiresAt }) => [
    ...fields({ Id: id, Address: `${writ.url}/scim/v2`, Token: token, Expires: expiresAt ?? 'never' }),
    'The token cannot be shown again.',
  ]);
}

async function revokeToken(id: string, options: Output): Promise<void> {
  report(options, await server().directory.revokeScimToken(id), () => [`SCIM token ${id} is revoked.`]);
}

const listTokens = (options: ListOptions): Promise<void> =>
  reportList(options, (query) => server().directory.scimTokens(query), {
    ID: ({ id }) => id,
    NAME: ({ name }) => name,
    BY: ({ by }) => by,
    CREATED: ({ createdAt }) => createdAt,
    EXPIRES: ({ expiresAt }) => expiresAt ?? 'never',
  });

export function addScimCommands(program: Command): void {
  const scim = program.command('scim').description('let an identity provider provision users and groups');
  dataCommand(scim, 'subject', "show or set the attribute of a SCIM user that is their token's sub")
    .addArgument(new Argument('[attribute]', 'left out, it is shown').choices(SUBJECT_ATTRIBUTES))
    .action(action(subject));
  const tokens = scim.command('tokens').description('manage the bearer tokens that providers hold');
  dataCommand(tokens, 'create <name>', 'create a token, and show it once')
    .option('--expires-in <duration>', 'such as 365d (default: never)')
    .action(action(createToken));
  listCommand(tokens, 'list', 'list tokens').action(action(listTokens));
  dataCommand(tokens, 'revoke <id>', 'revoke a token').action(action(revokeToken));
}
