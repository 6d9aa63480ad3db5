import { randomUUID } from 'node:crypto';
import { readConnection } from '#client';
import {
  CLOUD_EVENT_TYPE,
  ProblemBody,
  RESTORATION_TYPE,
  RestorationRequest,
  SIGNATURE_HEADER,
  toTime,
  validate,
} from '#contracts';
import { Signer, SigningJwk } from '#crypto';
import { serverUrl } from '../server.js';
import { print } from '../../output/terminal.js';
import { DataDirectory } from '../../stack/data-directory.js';
import { keyFile } from '../../stack/keys.js';

interface RestoreAdminOptions extends RestorationRequest {
  dir: string;
}

/** It needs no access token, since nobody may be left whose token Writ would take. */
export async function restoreAdmin({ dir, ...request }: RestoreAdminOptions): Promise<void> {
  const data = validate(RestorationRequest, request);
  const directory = new DataDirectory(dir);
  const key = directory.read(keyFile('grants'), SigningJwk);
  const url = directory.has('connection.json') ? readConnection(dir).url : serverUrl();
  const { payload, signature } = new Signer(key, key.kid).sign({
    specversion: '1.0',
    type: RESTORATION_TYPE,
    id: randomUUID(),
    source: '/writ-cli',
    time: toTime(Date.now()),
    data,
  });
  const response = await fetch(`${url.replace(/\/$/, '')}/v1/restorations`, {
    method: 'POST',
    headers: { 'content-type': CLOUD_EVENT_TYPE, [SIGNATURE_HEADER]: signature },
    body: payload,
  }).catch((cause: unknown) => {
    throw new Error(`Writ cannot be reached at ${url}.`, { cause });
  });
  if (!response.ok) {
    const problem = ProblemBody.safeParse(await response.json().catch(() => undefined)).data;
    throw new Error(problem?.detail ?? `${url} answered ${response.status}.`);
  }
  print([`${data.user} of ${data.tenant} is enabled, and can sign in again.`]);
}
