# Scrape every process as the job `writ`. docs/how-to/incidents.md says what to do about each alert.
groups:
  - name: writ
    rules:
      - alert: WritDown
        expr: up{job="writ"} == 0
        for: 2m
        labels: { severity: critical }
        annotations: { summary: '{{ $labels.instance }} does not answer.' }
      - alert: WritLagging
        expr: max by (topic) (writ_lag_seconds) > 60
        for: 2m
        labels: { severity: critical }
        annotations: { summary: 'Records on {{ $labels.topic }} wait for more than a minute.' }
      - alert: WritUnknownOutcomes
        expr: max(writ_unknown_outcomes) > 0
        for: 5m
        labels: { severity: critical }
        annotations: { summary: '{{ $value }} calls may or may not have taken effect.' }
      - alert: WritSlow
        expr: histogram_quantile(0.99, sum by (le) (rate(writ_intent_duration_seconds_bucket[5m]))) > 10
        for: 10m
        labels: { severity: warning }
        annotations: { summary: One allowed call in a hundred takes more than 10 s. }
      - alert: WritFailing
        expr: sum(rate(writ_outcomes_total{status="failed"}[10m])) / sum(rate(writ_outcomes_total[10m])) > 0.1
        for: 10m
        labels: { severity: warning }
        annotations: { summary: More than a tenth of the calls fail. }
      - alert: WritDenying
        expr: sum(rate(writ_decisions_total{verdict="deny"}[10m])) / sum(rate(writ_decisions_total[10m])) > 0.25
        for: 10m
        labels: { severity: warning }
        annotations: { summary: More than a quarter of the intents are denied. }
      - alert: WritDeadLetters
        expr: sum by (topic) (increase(writ_records_total{result="dead_letter"}[15m])) > 0
        labels: { severity: warning }
        annotations: { summary: 'Records on {{ $labels.topic }} could not be processed.' }
