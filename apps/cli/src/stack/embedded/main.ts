// The embedded database's process.
import { existsSync, renameSync, rmSync } from 'node:fs';
import { PGlite } from '@electric-sql/pglite';
import { z } from 'zod';
import { EMBEDDED_BUS_SCHEMA } from '#bus';
import { parseJson, SERVICES, validate } from '#contracts';
import { serviceRoles } from '../postgres/roles.js';
import { serve } from './server.js';

const { WRIT_PORT, WRIT_DATA, WRIT_PASSWORDS } = validate(
  z.object({
    WRIT_PORT: z.coerce.number(),
    WRIT_DATA: z.string(),
    WRIT_PASSWORDS: z
      .string()
      .transform((text) => parseJson(text))
      .pipe(z.record(z.string(), z.string())),
  }),
  process.env,
);

if (!existsSync(WRIT_DATA)) {
  // Made under another name and then renamed, so that an interrupted first start leaves nothing half made.
  const draft = `${WRIT_DATA}.draft`;
  rmSync(draft, { recursive: true, force: true });
  await (await PGlite.create(draft)).close();
  renameSync(draft, WRIT_DATA);
}

const database = await PGlite.create(WRIT_DATA);
const services = SERVICES.map((service) => `"${service}"`).join(', ');
await database.exec(`
  ${serviceRoles()}
  ${EMBEDDED_BUS_SCHEMA}
  GRANT USAGE ON SCHEMA bus TO ${services};
  GRANT SELECT, INSERT, UPDATE, DELETE ON ALL TABLES IN SCHEMA bus TO ${services};
`);

const server = await serve(database, WRIT_PORT, new Map(Object.entries(WRIT_PASSWORDS)));
process.once('SIGTERM', () => {
  void server
    .close()
    .then(() => database.close())
    .then(() => process.exit(0));
});
