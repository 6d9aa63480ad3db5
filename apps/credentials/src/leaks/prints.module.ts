import { Global, Module } from '@nestjs/common';
import { TokenStore } from '../oauth/connections/token-store.js';
import { SecretsModule } from '../secrets/secrets.module.js';
import { PrintPublisher } from './print-publisher.js';
import { StoredCredentials } from './stored-credentials.js';

@Global()
@Module({
  imports: [SecretsModule],
  providers: [TokenStore, StoredCredentials, PrintPublisher],
  exports: [TokenStore, StoredCredentials, PrintPublisher],
})
export class PrintsModule {}
