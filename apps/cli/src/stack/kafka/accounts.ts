import { randomUUID } from 'node:crypto';
import { rmSync } from 'node:fs';
import { retryForever } from '#async';
import { connectBus } from '#bus';
import { SECOND, type KafkaSettings } from '#contracts';
import type { DataDirectory } from '../data-directory.js';
import { Child } from '../processes/child.js';
import { LogFile } from '../processes/log-file.js';
import { ADMIN } from '../site.js';
import { jarsFolder } from './jars.js';
import { argumentFile, findJava, javaProgram, properties } from './java.js';

export type Login = KafkaSettings & Required<Pick<KafkaSettings, 'sasl'>>;

export const settingsFor = (directory: DataDirectory, brokers: string[], username: string): Login => ({
  brokers,
  sasl: { mechanism: 'scram-sha-256', username, password: directory.password('kafka', username) },
});

export const scramLogin = ({ sasl }: Login): string =>
  `org.apache.kafka.common.security.scram.ScramLoginModule required username="${sasl.username}" password="${sasl.password}";`;

/** Rejects unless the broker lets this account in. */
export async function logIn(kafka: KafkaSettings): Promise<void> {
  const bus = await connectBus({ bus: 'kafka', kafka }, { onError: () => undefined });
  await bus.ensureTopics([]).finally(() => bus.close());
}

// kafkajs cannot alter SCRAM credentials, so Kafka's own tool does.
async function addCredential(directory: DataDirectory, { brokers, sasl }: Login): Promise<void> {
  const java = await findJava();
  if (!java) throw new Error('Making an account needs Java 17 or later.');
  directory.write(
    'kafka/admin.properties',
    properties({
      'security.protocol': 'SASL_PLAINTEXT',
      'sasl.mechanism': 'SCRAM-SHA-256',
      'sasl.jaas.config': scramLogin(settingsFor(directory, brokers, ADMIN)),
    }),
  );
  const name = `account-${randomUUID()}.args`;
  const file = directory.write(
    `kafka/${name}`,
    argumentFile([
      'kafka.admin.ConfigCommand',
      `--bootstrap-server=${brokers.join(',')}`,
      '--command-config=admin.properties',
      '--alter',
      `--user=${sasl.username}`,
      `--add-config=SCRAM-SHA-256=[password=${sasl.password}]`,
    ]),
  );
  const program = javaProgram({ java, jars: jarsFolder() }, 'account', directory.path('kafka'), [`@${name}`]);
  const child = new Child(program, new LogFile(directory.path('logs', 'account.log')));
  const fault = await child.ended;
  rmSync(file);
  if (fault) throw child.failure(`could not be made (${fault})`);
}

/** Resolves once the account can log in. */
export async function createAccount(directory: DataDirectory, login: Login): Promise<void> {
  try {
    await logIn(login);
  } catch {
    await addCredential(directory, login);
    await retryForever(
      () => logIn(login),
      () => undefined,
      AbortSignal.timeout(30 * SECOND),
    );
  }
}
