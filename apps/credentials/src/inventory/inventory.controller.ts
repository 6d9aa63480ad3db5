import { Controller } from '@nestjs/common';
import type { Handlers } from '#service';
import { InventoryService } from './inventory.service.js';

@Controller()
export class InventoryController {
  constructor(private readonly inventory: InventoryService) {}

  readonly routes: Handlers = {
    'GET /v1/credentials/shared': ({ caller, query }) => this.inventory.list(caller.tenant, query),
  };
}
