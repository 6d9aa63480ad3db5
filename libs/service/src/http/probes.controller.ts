import { Controller, Inject } from '@nestjs/common';
import { register } from 'prom-client';
import { messageOf, Problem } from '#contracts';
import { developmentMetrics } from '#ingress';
import { ENVIRONMENT, type ServiceEnvironment } from '../environment.js';
import { Lifecycle } from '../lifecycle.js';
import type { Handlers } from './routes.js';

@Controller()
export class ProbesController {
  constructor(
    private readonly lifecycle: Lifecycle,
    @Inject(ENVIRONMENT) private readonly environment: ServiceEnvironment,
  ) {}

  readonly routes: Handlers = {
    'GET /healthz': () => ({ status: 'ok' }),
    'GET /readyz': async () => {
      await this.lifecycle.checkReady().catch((error: unknown) => {
        throw new Problem('unavailable', messageOf(error));
      });
      return { status: 'ready' };
    },
    'GET /metrics': ({ reply }) => {
      void reply.type(register.contentType);
      return developmentMetrics(register, this.environment);
    },
  };
}
