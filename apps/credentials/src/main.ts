import { authorityCopiesMigration, authorityDigestsMigration, authorityKeysMigration } from '#authority-log';
import { runService } from '#service';
import { CredentialsEnvironment } from './config.js';
import { CredentialsModule } from './credentials.module.js';
import { IssuanceRow } from './issuances/issuance.entity.js';
import { ParkedRow } from './issuances/parked.entity.js';
import { initial } from './migrations/initial.js';
import { parkedSizes } from './migrations/parked-sizes.js';
import { tokenDigests } from './migrations/token-digests.js';
import { oauthStorage } from './oauth/oauth.module.js';
import { RevocationRow } from './revocations/revocation.entity.js';
import { ErasureRow } from './secrets/erasure.entity.js';
import { SecretRow } from './secrets/secret.entity.js';

await runService({
  name: 'credentials',
  module: CredentialsModule,
  environment: CredentialsEnvironment,
  entities: [SecretRow, ErasureRow, RevocationRow, IssuanceRow, ParkedRow, ...oauthStorage.entities],
  migrations: [
    authorityKeysMigration('credentials'),
    authorityDigestsMigration('credentials'),
    authorityCopiesMigration('credentials'),
    initial,
    tokenDigests,
    parkedSizes,
    ...oauthStorage.migrations,
  ],
});
