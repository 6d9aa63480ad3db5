import { randomBytes } from 'node:crypto';
import { ROOT_CONTEXT, trace, type Span, type SpanContext, type SpanOptions } from '@opentelemetry/api';
import type { TracerProvider } from '@opentelemetry/sdk-trace';
import type { Decision, Service } from '#contracts';
import type { ServiceEnvironment } from './environment.js';

/** The caller's span, from the `traceparent` that policy kept in its decision. */
function callerOf({ traceparent }: Decision): SpanContext | undefined {
  const [, traceId, spanId, flags] = traceparent?.split('-') ?? [];
  return traceId && spanId && flags
    ? { traceId, spanId, traceFlags: Number.parseInt(flags, 16), isRemote: true }
    : undefined;
}

/** Each service derives it from the intent's id, so no trace context travels, and a batch may mix any traces. */
const spanIdOf = ({ intentId }: Decision): string => intentId.replaceAll('-', '').slice(0, 16);

export function traceparentOf(span: Span): string {
  const { traceId, spanId, traceFlags } = span.spanContext();
  return `00-${traceId}-${spanId}-${traceFlags.toString(16).padStart(2, '0')}`;
}

/** Spans for intents that came with a `traceparent`. With no collector there are none, and its SDK is not loaded. */
export class Tracing {
  #provider: TracerProvider | undefined;
  #nextId: string | undefined;

  static async start(service: Service, environment: ServiceEnvironment): Promise<Tracing> {
    const tracing = new Tracing();
    if (environment.OTEL_EXPORTER_OTLP_ENDPOINT === undefined) return tracing;
    const { BatchSpanProcessor, TracerProvider } = await import('@opentelemetry/sdk-trace');
    const { OTLPTraceExporter } = await import('@opentelemetry/exporter-trace-otlp-http');
    const { detectResources, envDetector, resourceFromAttributes } = await import('@opentelemetry/resources');
    tracing.#provider = new TracerProvider({
      resource: resourceFromAttributes({ 'service.name': `writ-${service}` }).merge(
        detectResources({ detectors: [envDetector] }),
      ),
      spanProcessors: [new BatchSpanProcessor({ exporter: new OTLPTraceExporter() })],
      idGenerator: {
        generateTraceId: () => randomBytes(16).toString('hex'),
        generateSpanId: () => tracing.#nextId ?? randomBytes(8).toString('hex'),
      },
    });
    return tracing;
  }

  /** The span of the whole intent, below the caller's. */
  intent(decision: Decision, name: string, options: SpanOptions): Span | undefined {
    this.#nextId = spanIdOf(decision);
    const span = this.#start(callerOf(decision), name, options);
    this.#nextId = undefined;
    return span;
  }

  /** A span below the intent's. */
  step(decision: Decision, name: string, options: SpanOptions): Span | undefined {
    const caller = callerOf(decision);
    return this.#start(caller && { ...caller, spanId: spanIdOf(decision) }, name, options);
  }

  async flush(): Promise<void> {
    await this.#provider?.shutdown();
  }

  #start(parent: SpanContext | undefined, name: string, options: SpanOptions): Span | undefined {
    const tracer = this.#provider?.getTracer('writ');
    return parent && tracer?.startSpan(name, options, trace.setSpanContext(ROOT_CONTEXT, parent));
  }
}
