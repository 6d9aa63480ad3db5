import 'reflect-metadata';
import { Module, type Provider, type Type } from '@nestjs/common';
import { collectDefaultMetrics, register } from 'prom-client';
import type { z } from 'zod';
import { within } from '#async';
import { connectBus } from '#bus';
import { busSettings, DatabaseEnvironment, refuseDevelopmentKeys, refuseExposedIssuer } from '#config';
import { HOUR, messageOf, SECOND, Topics, validate, type Service } from '#contracts';
import { serveMetrics } from '#ingress';
import { Database, migrate, type DatabaseOptions } from '#database';
import { ENVIRONMENT, requireRolePrefix, type ServiceEnvironment } from './environment.js';
import { Events } from './events.js';
import { createApp } from './http/create-app.js';
import { ProbesController } from './http/probes.controller.js';
import { openKeys } from './keys.js';
import { Lifecycle } from './lifecycle.js';
import { Log } from './log.js';
import { renewingPublisher } from './renewing-publisher.js';
import { Tracing } from './tracing.js';
import { Parties } from './parties.js';
import { BatchTransport, BUS } from './transport.js';

/** The tables of a service, or of one of its features. */
export type Storage = Pick<DatabaseOptions, 'entities' | 'migrations'>;

interface ServiceDefinition extends Storage {
  name: Service;
  module: Type;
  environment: z.ZodType<ServiceEnvironment>;
}

/** A shutdown that takes longer is cut off. That is safe, because a crash loses nothing. */
const DRAIN_LIMIT = 20 * SECOND;

/** A recovery starts this long before the backup. An intent cleared any earlier cannot have been sent after the backup. */
const RECOVERY_MARGIN = HOUR;

@Module({ controllers: [ProbesController] })
class RuntimeModule {}

interface Assembled {
  /** Opens the HTTP port last, so whoever can connect can be served. */
  start(): Promise<void>;
  recover(since: number): Promise<void>;
  stop(): Promise<void>;
}

async function assemble(
  { name, module, entities, migrations }: ServiceDefinition,
  environment: ServiceEnvironment,
  log: Log,
): Promise<Assembled> {
  const topics = new Topics(environment.WRIT_TOPIC_PREFIX);
  const lifecycle = new Lifecycle(log);
  const keys = openKeys(name, environment, lifecycle, log);
  const { keyring, signer } = keys;
  const bus = await connectBus(busSettings(environment), {
    onError: log.retrying,
    compresses: true,
    fetchWait: 2.5 * SECOND,
  });
  const database = new Database({
    url: environment.WRIT_DATABASE_URL,
    schema: name,
    entities,
    migrations,
    bus: renewingPublisher(bus, name, keys),
    onError: log.retrying,
  });
  await database.open();

  lifecycle.every(2 * SECOND, () => database.outbox.sweep());
  lifecycle.readyWhen(() => database.query('SELECT 1'));
  collectDefaultMetrics({ eventLoopMonitoringPrecision: SECOND });

  const tracing = await Tracing.start(name, environment);
  const parties = new Parties();
  const instances = [
    parties,
    log,
    topics,
    keyring,
    signer,
    database,
    lifecycle,
    tracing,
    new Events(name, topics, signer),
  ];
  const providers: Provider[] = [
    ...instances.map((instance) => ({ provide: instance.constructor, useValue: instance })),
    { provide: BUS, useValue: bus },
    { provide: ENVIRONMENT, useValue: environment },
  ];
  const app = await createApp(
    name,
    { module: RuntimeModule, global: true, imports: [module], providers, exports: providers },
    environment,
    log,
  );
  const transport = new BatchTransport(name, bus, topics, parties, log);
  app.connectMicroservice({ strategy: transport });

  return {
    async start() {
      await lifecycle.start();
      await app.startAllMicroservices();
      await serveMetrics(register, environment);
      await app.listen(environment.WRIT_PORT, environment.WRIT_HOST);
      log.info('ready', { url: await app.getUrl() });
    },
    async recover(since) {
      await lifecycle.recover(since, () => transport.redeliver(since));
      await database.close();
      log.info('recovered');
    },
    async stop() {
      await lifecycle.stop(() => app.close());
      await database.close();
      await bus.close();
      await tracing.flush().catch(log.retrying);
    },
  };
}

/** Migrating needs only the database: no key and no bus. */
async function onlyMigrate({ name, entities, migrations }: ServiceDefinition): Promise<never> {
  const { WRIT_DATABASE_URL: url } = validate(DatabaseEnvironment, process.env);
  const count = await migrate({ url, schema: name, entities, migrations, onError: () => undefined });
  console.log(`${name}: ${count === 0 ? 'up to date' : `migrations run: ${count}`}`);
  process.exit(0);
}

/** The whole life of a service's process: serving, one recovery, or its migrations. */
export async function runService(definition: ServiceDefinition): Promise<never> {
  let stop = (): Promise<void> => Promise.resolve();
  const asked = new Promise((resolve) => {
    for (const event of ['SIGINT', 'SIGTERM', 'disconnect']) process.on(event, resolve);
  });
  try {
    if (process.argv[2] === 'migrate') await onlyMigrate(definition);
    const environment = validate(definition.environment, process.env);
    refuseDevelopmentKeys(process.env);
    refuseExposedIssuer(environment);
    requireRolePrefix(process.env);
    const from = environment.WRIT_RECOVER_FROM;
    const log = new Log(definition.name, environment.WRIT_LOG_LEVEL);
    const run = async (): Promise<void> => {
      const service = await assemble(definition, environment, log);
      if (from !== undefined) {
        await service.recover(Date.parse(from) - RECOVERY_MARGIN);
        process.exit(0);
      }
      await service.start();
      stop = () => service.stop();
    };
    await Promise.race([asked, run()]);
    if (from !== undefined) throw new Error('the recovery was stopped before its end. Run it again');
    await asked;
    await within(DRAIN_LIMIT, stop(), () => new Error('shutdown took too long'));
    process.exit(0);
  } catch (error) {
    console.error(`${definition.name}: ${messageOf(error)}`);
    process.exit(1);
  }
}
