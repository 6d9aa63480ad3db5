import { Module } from '@nestjs/common';
import { Connectors } from './connectors.js';
import { SealingKeys } from './sealing-keys.js';
import { SuspensionsController } from './suspensions/suspensions.controller.js';
import { SuspensionsService } from './suspensions/suspensions.service.js';

@Module({
  controllers: [SuspensionsController],
  providers: [Connectors, SealingKeys, SuspensionsService],
  exports: [Connectors, SealingKeys],
})
export class ConnectorsModule {}
