import { InvalidArgumentError, Option, type Command } from 'commander';
import { RecoverFrom } from '#config';
import { DEFAULT_PREFIX } from '#contracts';
import type { DoctorOptions } from './doctor/doctor.js';
import { repeated } from '../commands/command.js';
import type { AccountOptions } from './account.js';
import { addKeysCommands } from './rotation/keys.commands.js';
import type { ProvisionOptions } from './provision.js';
import type { RestoreAdminOptions } from './restore-admin.js';
import type { UpOptions } from './up.js';

const DEFAULT_PORT = 7480;
const MOST_REPLICAS = 8;

interface TokenOptions {
  dir: string;
  tenant: string;
  user: string;
  role?: string[];
  mfa?: boolean;
  session?: string;
  client?: string;
}

const wholeNumber = (least: number, most: number) => (text: string) => {
  if (/^\d+$/.test(text) && Number(text) >= least && Number(text) <= most) return Number(text);
  throw new InvalidArgumentError(`It must be a whole number from ${least} to ${most}.`);
};

function recoverFrom(text: string): string {
  const [issue] = RecoverFrom.safeParse(text).error?.issues ?? [];
  if (issue) throw new InvalidArgumentError(`It ${issue.message}.`);
  return text;
}

const directory = (): Option =>
  new Option('--dir <directory>', "the stack's data directory").default('.writ');

const withStackOptions = (command: Command): Command =>
  command
    .addOption(directory())
    .option('--port <number>', "the gateway's port; 0 picks a free one", wholeNumber(0, 65535), DEFAULT_PORT)
    .addOption(new Option('--kafka', 'run on Apache Kafka and PostgreSQL').conflicts('embedded'))
    .option('--embedded', 'run on nothing but Node')
    .option('--replicas <number>', 'processes for each service', wholeNumber(1, MOST_REPLICAS), 1);

// Each action imports its own code, so that no command pays for another's.
export function addStackCommands(program: Command): void {
  withStackOptions(program.command('up'))
    .description('run a local stack in the foreground')
    .option(
      '--recover-from <time>',
      'after restoring a backup of PostgreSQL: when that backup was begun',
      recoverFrom,
    )
    .action(async (options: UpOptions) => {
      const { up } = await import('./up.js');
      await up(options);
    });

  withStackOptions(program.command('demo'))
    .description('run a local stack with the demo tenant, and play the tour')
    .option('--once', 'stop after the tour')
    .action(async (options: UpOptions & { once?: boolean }) => {
      const { demo } = await import('./demo.js');
      await demo(options);
    });

  program
    .command('token')
    .description("print an access token from a local stack's development issuer")
    .addOption(directory())
    .requiredOption('--tenant <id>', "the user's tenant")
    .requiredOption('--user <id>', 'whom the token is for')
    .option(
      '--role <role>',
      'admin, policy-admin, operator, auditor or auditor-sensitive; may be repeated',
      repeated,
    )
    .option('--mfa', 'as if the user had just passed multi-factor authentication')
    .option('--session <id>', 'the login session (default: a new one)')
    .option('--client <name>', "the client that holds it (default: the CLI's, which can approve)")
    .action(async ({ dir, role, ...identity }: TokenOptions) => {
      const { token } = await import('./token.js');
      console.log(await token(dir, { ...identity, roles: role }));
    });

  program
    .command('restore-admin')
    .description("enable a tenant's last administrator again, as the operator who holds Writ's keys")
    .addOption(directory())
    .requiredOption('--tenant <id>', "the administrator's tenant")
    .requiredOption('--user <id>', 'whom to enable')
    .requiredOption('--reason <text>', 'kept in the audit trail')
    .action(async (options: RestoreAdminOptions) => {
      const { restoreAdmin } = await import('./restore-admin.js');
      await restoreAdmin(options);
    });

  program
    .command('account')
    .description("make a Kafka account on a local stack's broker, or print it again")
    .addOption(directory())
    .requiredOption('--tenant <id>', "the account's tenant")
    .addOption(
      new Option('--integration <id>', "may publish intents and read this integration's replies").conflicts(
        'subscriber',
      ),
    )
    .option('--subscriber <id>', "may read the tenant's events")
    .option('--json', 'print the settings as JSON')
    .action(async (options: AccountOptions) => {
      const { account } = await import('./account.js');
      await account(options);
    });

  program
    .command('provision')
    .description(
      "print or create the topics and ACLs that Writ's services need, or that a tenant's bundle needs",
    )
    .argument('[file]', 'a bundle, as YAML or JSON; needs --tenant')
    .option('--tenant <id>', "the bundle's tenant")
    .option('--subscriber <id>', "an account that may read the tenant's events; may be repeated", repeated)
    .addOption(
      new Option('--prefix <prefix>', 'the prefix of every topic and account')
        .env('WRIT_TOPIC_PREFIX')
        .default(DEFAULT_PREFIX),
    )
    .option('--apply', 'create what is missing, as the administrator that WRIT_KAFKA_* name')
    .option('--partitions <number>', "of each new topic (default: the broker's)", wholeNumber(1, 10_000))
    .option('--json', 'print JSON')
    .action(async (file: string | undefined, options: ProvisionOptions) => {
      const { provision } = await import('./provision.js');
      await provision(file, options);
    });

  program
    .command('migrate')
    .description("make the services' roles, schemas and tables, as the administrator at WRIT_DATABASE_URL")
    .option('--print', 'only print the SQL that needs an administrator')
    .action(async (options: { print?: boolean }) => {
      const { migrate } = await import('./migrate.js');
      await migrate(options);
    });

  program
    .command('doctor')
    .description(
      'name what is missing or unsafe: in the deployment that the environment names, or on this machine',
    )
    .option('--dir <directory>', 'also check the keys under this directory')
    .option('--json', 'print JSON')
    .action(async (options: DoctorOptions) => {
      const { doctor } = await import('./doctor/doctor.js');
      await doctor(options);
    });

  addKeysCommands(program);
}
