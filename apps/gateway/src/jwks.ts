import type { FastifyInstance } from 'fastify';
import { LiveFile } from '#config';
import type { Jwks } from '#contracts';

/** Read for each request, so whoever meets a new key and asks at once finds it. */
export function addJwks(
  app: FastifyInstance,
  { WRIT_KEYRING_FILE: keyring }: { WRIT_KEYRING_FILE: Jwks | LiveFile<Jwks> },
): void {
  app.get('/.well-known/jwks.json', () => (keyring instanceof LiveFile ? keyring.readOrLast() : keyring));
}
