import { applyDecorators, Catch, UseFilters, type RpcExceptionFilter } from '@nestjs/common';
import { EventPattern, Server, type CustomTransportStrategy } from '@nestjs/microservices';
import { lastValueFrom, throwError, type Observable } from 'rxjs';
import { retryForever } from '#async';
import type { Bus, Handler, Interest, Subscription } from '#bus';
import type { Service, SharedTopicKey, Topics } from '#contracts';
import { measuringLag } from './lag.js';
import type { Log } from './log.js';
import type { Parties } from './parties.js';

/** Injects the `Bus`. */
export const BUS = Symbol('Bus');

/** Nest would swap the error for a blank one. The bus needs it, to log it and to deliver the batch again. */
@Catch()
class PassOn implements RpcExceptionFilter {
  catch(error: unknown): Observable<never> {
    return throwError(() => error);
  }
}

/** Marks a controller's method as the handler of some topics. It gets `BusRecord[]`. */
export const Consumes = (...topics: SharedTopicKey[]): MethodDecorator =>
  applyDecorators(EventPattern(topics), UseFilters(PassOn));

/** Nest's own Kafka transport parses away the signed bytes and takes one record at a time. This one does neither. */
export class BatchTransport extends Server implements CustomTransportStrategy {
  #subscriptions: Subscription[] = [];

  constructor(
    private readonly service: Service,
    private readonly bus: Bus,
    private readonly topics: Topics,
    private readonly parties: Parties,
    private readonly log: Log,
  ) {
    super();
  }

  async listen(ready: () => void): Promise<void> {
    this.#subscriptions = await Promise.all(
      this.#consumers().map(({ handle, ...interest }) =>
        retryForever(() => this.bus.subscribe({ ...interest, from: 'start' }, handle), this.log.retrying),
      ),
    );
    ready();
  }

  /** Gives each handler its records since that time again, whatever its group has committed. */
  async redeliver(since: number): Promise<void> {
    for (const { topic, handle } of this.#consumers()) await this.bus.read(topic, since, handle);
  }

  #consumers(): (Omit<Interest, 'from'> & { handle: Handler })[] {
    return Array.from(this.getHandlers(), ([key, handler]) => ({
      topic: this.topics.shared(key as SharedTopicKey),
      group: `${this.service}-${key}`,
      partiesOf: this.parties.in(key as SharedTopicKey),
      gather: this.parties.gather.get(key as SharedTopicKey),
      handle: (records) =>
        measuringLag(this.topics.shared(key as SharedTopicKey), records, async () =>
          lastValueFrom(this.transformToObservable<unknown>(await handler(records)), {
            defaultValue: undefined,
          }),
        ),
    }));
  }

  async close(): Promise<void> {
    await Promise.all(this.#subscriptions.splice(0).map((subscription) => subscription.stop()));
  }

  on(): never {
    throw new Error('The batch transport has no events.');
  }

  unwrap(): never {
    throw new Error('Inject BUS instead.');
  }
}
