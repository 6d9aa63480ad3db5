import { Injectable } from '@nestjs/common';
import { SpanKind, SpanStatusCode } from '@opentelemetry/api';
import { Counter, Gauge, Histogram } from 'prom-client';
import { SECOND, Status, Verdict, type Outcome } from '#contracts';
import { Database } from '#database';
import type { VerifiedDossier } from '#dossier';
import { Tracing } from '#service';

const decisions = new Counter({
  name: 'writ_decisions_total',
  help: "Policy's decisions.",
  labelNames: ['verdict'],
});
const outcomes = new Counter({
  name: 'writ_outcomes_total',
  help: 'Outcomes that were published, a reconciliation too.',
  labelNames: ['status'],
});
const durations = new Histogram({
  name: 'writ_intent_duration_seconds',
  help: 'From the decision to the first outcome, for intents that were allowed without asking.',
  buckets: [0.01, 0.025, 0.05, 0.1, 0.25, 0.5, 1, 2.5, 5, 10, 30, 120],
});

// Prometheus sees no increase in a series that begins at 1, so each begins at 0.
for (const verdict of Verdict.options) decisions.inc({ verdict }, 0);
for (const status of Status.options) outcomes.inc({ status }, 0);

/** Metrics and spans of what has been committed. They name no tenant's people, resources or arguments. */
@Injectable()
export class Telemetry {
  constructor(
    private readonly tracing: Tracing,
    database: Database,
  ) {
    new Gauge({
      name: 'writ_unknown_outcomes',
      help: 'Intents that wait for an operator to reconcile them. Every replica reports all.',
      async collect() {
        const [row] = await database
          .query<{ count: number }>(`SELECT count(*)::int FROM policy.intents WHERE state = 'unknown'`)
          // The other metrics matter most while the database is down.
          .catch(() => []);
        this.set(row?.count ?? NaN);
      },
    });
  }

  decided(dossier: VerifiedDossier): void {
    decisions.inc({ verdict: dossier.decision.verdict });
    this.ended(dossier);
  }

  ended(dossier: VerifiedDossier): void {
    const { decision, outcome } = dossier;
    if (!outcome) return;
    outcomes.inc({ status: outcome.status });
    if (outcome.sequence > 1) return;
    if (decision.verdict === 'allow')
      durations.observe(Math.max(Date.parse(outcome.at) - Date.parse(decision.at), 0) / SECOND);
    if (decision.traceparent) this.#trace(dossier, outcome);
  }

  /** Each document says when its stage was done, so the dossier is the trace. */
  #trace({ decision, entries }: VerifiedDossier, outcome: Outcome): void {
    let startTime = new Date(decision.at);
    const span = this.tracing.intent(decision, 'intent', {
      kind: SpanKind.CONSUMER,
      startTime,
      attributes: {
        'writ.intent.id': decision.intentId,
        'writ.tenant': decision.tenant,
        'writ.tool': decision.effect?.tool,
        'writ.verdict': decision.verdict,
        'writ.status': outcome.status,
        'writ.reason': outcome.reason.code,
      },
    });
    for (const { document } of entries.slice(1, -1)) {
      const endTime = new Date(document.at);
      this.tracing.step(decision, document.kind, { startTime })?.end(endTime);
      startTime = endTime;
    }
    if (outcome.status === 'failed' || outcome.status === 'unknown')
      span?.setStatus({ code: SpanStatusCode.ERROR, message: outcome.reason.code });
    span?.end(new Date(outcome.at));
  }
}
