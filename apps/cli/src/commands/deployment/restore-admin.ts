import { Keyholder, readConnection } from '#client';
import { RestorationRequest, validate } from '#contracts';
import { SigningJwk } from '#crypto';
import { serverUrl } from '../server.js';
import { print } from '../../output/terminal.js';
import { DataDirectory } from '../../stack/data-directory.js';
import { keyFile } from '../../stack/keys.js';

interface RestoreAdminOptions extends RestorationRequest {
  dir: string;
}

/** Signs with the key of the grants service, because there may be no administrator left whose token Writ accepts. */
export async function restoreAdmin({ dir, ...request }: RestoreAdminOptions): Promise<void> {
  const data = validate(RestorationRequest, request);
  const directory = new DataDirectory(dir);
  const key = directory.read(keyFile('grants'), SigningJwk);
  const url = directory.has('connection.json') ? readConnection(dir).url : serverUrl();
  await new Keyholder(url, key, key.kid).call('POST /v1/restorations', data, { source: '/writ-cli' });
  print([`${data.user} of ${data.tenant} is enabled, and can sign in again.`]);
}
