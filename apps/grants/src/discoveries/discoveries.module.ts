import { Module } from '@nestjs/common';
import { DiscoveriesController } from './discoveries.controller.js';
import { DiscoveriesService } from './discoveries.service.js';
import { HealthService } from './health.service.js';

/** A workload asks which healthy agents it could delegate to. */
@Module({ controllers: [DiscoveriesController], providers: [DiscoveriesService, HealthService] })
export class DiscoveriesModule {}
