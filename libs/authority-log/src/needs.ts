import { Module, type DynamicModule } from '@nestjs/common';

/** What a service can do without. By default its view has everything, and soon. */
export interface LogNeeds {
  /** False if its view passes over grants, until `keepGrants` is called. */
  grants?: boolean;
  /** False if no call waits for it, so that its view may rest longer. */
  promptness?: boolean;
}

export const LOG_NEEDS = Symbol('LogNeeds');

@Module({})
class LogNeedsModule {}

/** For the imports of a service's module. */
export const needsOfLog = (needs: LogNeeds): DynamicModule => ({
  module: LogNeedsModule,
  global: true,
  providers: [{ provide: LOG_NEEDS, useValue: needs }],
  exports: [LOG_NEEDS],
});
