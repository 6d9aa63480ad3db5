import { Controller, Get, Header, Inject } from '@nestjs/common';
import { register } from 'prom-client';
import { messageOf, Problem } from '#contracts';
import { developmentMetrics } from '#ingress';
import { ENVIRONMENT, type ServiceEnvironment } from '../environment.js';
import { Lifecycle } from '../lifecycle.js';
import { Allow } from './access.guard.js';

@Controller()
export class ProbesController {
  constructor(
    private readonly lifecycle: Lifecycle,
    @Inject(ENVIRONMENT) private readonly environment: ServiceEnvironment,
  ) {}

  @Get('healthz')
  @Allow('anyone')
  health(): object {
    return { status: 'ok' };
  }

  @Get('readyz')
  @Allow('anyone')
  async readiness(): Promise<object> {
    await this.lifecycle.checkReady().catch((error: unknown) => {
      throw new Problem('unavailable', messageOf(error));
    });
    return { status: 'ready' };
  }

  @Get('metrics')
  @Allow('anyone')
  @Header('content-type', register.contentType)
  metrics(): Promise<string> {
    return developmentMetrics(register, this.environment);
  }
}
