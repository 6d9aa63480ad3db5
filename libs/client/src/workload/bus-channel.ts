import { EventEmitter, on } from 'node:events';
import { NotPermitted, type Bus, type Subscription } from '#bus';
import {
  EVENT_TYPES,
  InvalidInput,
  parseCall,
  TOPIC_TABLE,
  withheldId,
  type PendingReply,
  type Reply,
  type Signed,
} from '#contracts';
import { NoOutcome } from '../transport/errors.js';
import { EventReader, type ReaderSettings, type Stream } from '../events/event-reader.js';
import { excessOf } from '../transport/request-size.js';
import { DEFAULT_RETRIES, retry, type SignedIntent, type Transport, type Wait } from './transport.js';

type Answer = Reply | PendingReply;

const REPLIES: Stream<Answer> = {
  rule: TOPIC_TABLE.replies,
  types: EVENT_TYPES.replies,
};

const correlationOf = ({ requestId, grant, submission }: Answer | SignedIntent): string =>
  JSON.stringify([requestId, grant, submission]);

/** Over the bus, an intent that cannot be read gets a dead letter and no reply. */
function assertReadable(intent: Signed): void {
  const excess = excessOf(intent);
  if (excess !== undefined) throw new InvalidInput(`the intent ${excess}`);
  parseCall(intent.payload);
}

/** One integration's intents over the bus. All of its workloads share one subscription to the replies. */
export class BusChannel implements Transport {
  #closed = false;

  private constructor(
    private readonly bus: Bus,
    private readonly intents: string,
    private readonly answers: EventEmitter,
    private readonly subscription: Subscription,
  ) {}

  /** Resolves once no reply can be missed. The tenant's bundle must already name the integration. */
  static async open(settings: ReaderSettings & { integration: string }): Promise<BusChannel> {
    const reader = new EventReader(settings);
    const topic = reader.topics.replies(settings.tenant, settings.integration);
    const answers = new EventEmitter().setMaxListeners(0);
    // Replies are not deduplicated, because a repeat is answered again.
    const subscription = await reader.read(REPLIES, { topic, from: 'now' }, ({ data }) => {
      answers.emit(correlationOf(data), data);
    });
    return new BusChannel(settings.bus, reader.topics.shared('intents'), answers, subscription);
  }

  /** Publishes a signed intent, and waits for no reply. */
  async publish({ payload, signature, key }: Signed & { key?: string }): Promise<void> {
    await this.bus.publish([{ topic: this.intents, key, value: payload, signature }]);
  }

  async exchange(intent: SignedIntent, { signal, onPending }: Wait): Promise<Reply> {
    if (this.#closed) throw new Error('The channel is closed.');
    assertReadable(intent);
    const { requestId } = intent;
    const answers = on(this.answers, correlationOf(intent), { signal, close: ['close'] });
    // If the request id holds a secret, policy replaces it, and replies under the replacement.
    const withheld = correlationOf({ ...intent, requestId: withheldId(intent) });
    const forward = (answer: Answer): void => void this.answers.emit(correlationOf(intent), answer);
    this.answers.on(withheld, forward);
    try {
      const isTransient = (error: unknown): boolean => !(error instanceof NotPermitted) && !this.#closed;
      await retry(() => this.publish(intent), { requestId, retries: DEFAULT_RETRIES, signal, isTransient });
      for await (const [answer] of answers as AsyncIterable<[Answer]>) {
        if ('status' in answer) return answer;
        await onPending(answer);
      }
      throw new NoOutcome(requestId, 'the channel was closed');
    } finally {
      this.answers.off(withheld, forward);
      await answers.return?.();
    }
  }

  /** Ends every wait. The bus stays open. */
  async close(): Promise<void> {
    this.#closed = true;
    this.answers.emit('close');
    await this.subscription.stop();
  }
}
