import { Module } from '@nestjs/common';
import { AuthorityModule, needsOfLog } from '#authority-log';
import { Stage } from '#stage';
import { InventoryController } from './inventory/inventory.controller.js';
import { InventoryService } from './inventory/inventory.service.js';
import { IssuancesConsumer } from './issuances/issuances.consumer.js';
import { IssuancesService } from './issuances/issuances.service.js';
import { Issuer } from './issuances/issuer.js';
import { Presenter } from './issuances/presenter.js';
import { LeakGuard } from './leaks/leak-guard.js';
import { PrintsModule } from './leaks/prints.module.js';
import { MasterKeyModule } from './master-key/master-key.module.js';
import { OAuthModule } from './oauth/oauth.module.js';
import { RevocationsController } from './revocations/revocations.controller.js';
import { RevocationsService } from './revocations/revocations.service.js';
import { SecretsModule } from './secrets/secrets.module.js';
import { TokensController } from './tokens/tokens.controller.js';
import { WritTokens } from './tokens/writ-tokens.js';

@Module({
  imports: [
    AuthorityModule,
    needsOfLog({ grants: false }),
    MasterKeyModule,
    SecretsModule,
    OAuthModule,
    PrintsModule,
  ],
  controllers: [IssuancesConsumer, InventoryController, RevocationsController, TokensController],
  providers: [
    Stage,
    IssuancesService,
    Issuer,
    Presenter,
    WritTokens,
    LeakGuard,
    InventoryService,
    RevocationsService,
  ],
})
export class CredentialsModule {}
