import { execFile } from 'node:child_process';
import { promisify } from 'node:util';
import { DatabaseEnvironment } from '#config';
import { SERVICES, validate, type Service } from '#contracts';
import { entryOf } from '../../stack/installation.js';
import { withClient } from '../../stack/postgres/client.js';
import { serviceRoles } from '../../stack/postgres/roles.js';

/** Under the service's role, so that it owns its tables. */
async function migrateService(service: Service, administrator: string): Promise<string> {
  const url = new URL(administrator);
  url.searchParams.set('options', `${url.searchParams.get('options') ?? ''} -c role=${service}`.trim());
  try {
    const env = { ...process.env, WRIT_DATABASE_URL: url.href };
    return (
      await promisify(execFile)(process.execPath, [entryOf(service), 'migrate'], { env })
    ).stdout.trim();
  } catch (error) {
    throw new Error((error as { stderr: string }).stderr.trim(), { cause: error });
  }
}

export async function migrate({ print }: { print?: boolean }): Promise<void> {
  if (print) {
    console.log(serviceRoles());
    return;
  }
  const { WRIT_DATABASE_URL: url } = validate(DatabaseEnvironment, process.env);
  await withClient({ connectionString: url }, (client) => client.query(serviceRoles()));
  console.log((await Promise.all(SERVICES.map((service) => migrateService(service, url)))).join('\n'));
}
