import { grantAcls } from '#bus';
import { readConnection } from '#client';
import {
  accountName,
  aclsFor,
  InvalidInput,
  Slug,
  Topics,
  type Account,
  type BusSettings,
  type KafkaSettings,
} from '#contracts';
import { DataDirectory } from '../../stack/data-directory.js';
import { createAccount, settingsFor } from '../../stack/kafka/accounts.js';
import { checkFlags } from '../input.js';

interface AccountOptions {
  dir: string;
  tenant: string;
  integration?: string;
  subscriber?: string;
  json?: boolean;
}

function accountOf({ tenant, integration, subscriber }: AccountOptions): Account {
  checkFlags(
    { tenant, integration, subscriber },
    { tenant: Slug, integration: Slug.optional(), subscriber: Slug.optional() },
  );
  if (integration !== undefined) return { kind: 'integration', tenant, id: integration };
  if (subscriber !== undefined) return { kind: 'subscriber', tenant, id: subscriber };
  throw new InvalidInput('Say whose account it is, with --integration or --subscriber.');
}

async function createOnBroker(
  directory: DataDirectory,
  admin: KafkaSettings,
  whose: Account,
): Promise<BusSettings> {
  const topics = new Topics();
  const kafka = settingsFor(directory, admin.brokers, accountName(topics, whose));
  // The broker applies changes in order, so an account that can log in already has its rights.
  await grantAcls(admin, aclsFor(topics, whose));
  await createAccount(directory, kafka);
  return { bus: 'kafka', kafka };
}

function describe(settings: BusSettings): string {
  if (settings.bus === 'embedded') return `postgres   ${settings.postgres}`;
  return Object.entries({ brokers: settings.kafka.brokers.join(','), ...settings.kafka.sasl })
    .map(([name, value]) => `${name.padEnd(10)} ${value}`)
    .join('\n');
}

export async function account(options: AccountOptions): Promise<void> {
  const whose = accountOf(options);
  const connection = readConnection(options.dir);
  if (connection.bus === 'embedded') {
    console.error("An embedded stack has no accounts. These are the local admin's settings.");
  }
  const settings: BusSettings =
    connection.bus === 'kafka'
      ? await createOnBroker(new DataDirectory(options.dir), connection.kafka, whose)
      : { bus: 'embedded', postgres: connection.postgres };
  console.log(options.json ? JSON.stringify(settings, null, 2) : describe(settings));
}
