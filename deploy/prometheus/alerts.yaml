# A quiet topic sets off none of these. They expect one Prometheus job per deployment, with "streamtd"
# in its name. Tests: promtool test rules alerts_test.yaml
groups:
  - name: streamtd
    rules:
      - alert: StreamtdDown
        expr: up{job=~".*streamtd.*"} == 0
        for: 2m
        labels: {severity: critical}
        annotations:
          summary: A worker does not answer.
          action: Read its last log line, and run `streamtd check` with its settings.

      # Ingest reads the input and labels topics, and score reads the internal one.
      - alert: StreamtdTopicUnread
        expr: (count(count by (topic) (streamtd_consumer_lag_records)) or vector(0)) < 3
        for: 10m
        labels: {severity: critical}
        annotations:
          summary: One of the three topics has no reader.
          action: See that both roles are running and scraped, and what their /readyz says.

      - alert: StreamtdDependencyDown
        expr: min by (job, dependency) (streamtd_dependency_up) == 0
        for: 2m
        labels: {severity: critical}
        annotations:
          summary: Kafka or Redis is unusable, so workers are paused.
          action: Restore it; /readyz has the error. Workers resume by themselves.

      - alert: StreamtdLagging
        expr: >-
          max by (job, topic) (streamtd_consumer_lag_seconds) > 60
          or sum by (job, topic) (streamtd_consumer_lag_records) > 1e6
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: Records wait over a minute to be read, or a million are waiting.
          action: For the input topic add ingest workers; for the internal one add scorers or split the scope.

      - alert: StreamtdVerdictsStale
        expr: max by (job) (streamtd_unscored_seconds) > 60
        for: 2m
        labels: {severity: critical}
        annotations:
          summary: New evidence has waited over a minute for a round.
          action: If rounds fail, read the log. If they are slow, shorten window.length or add CPU.

      - alert: StreamtdRoundsFailing
        expr: sum by (job) (increase(streamtd_rounds_total{outcome="failed"}[5m])) > 0
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: A scope's rounds keep failing.
          action: The log names the scope and the error. Its events are kept and scored once that is mended.

      - alert: StreamtdDeadLetters
        expr: >-
          sum by (job) (increase(streamtd_events_total{outcome="dead_letter"}[10m]))
          > clamp_min(0.01 * sum by (job) (increase(streamtd_events_total[10m])), 10)
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: Over 1% of events, and over ten in ten minutes, are refused.
          action: Read the reasons with `streamtd dead-letters`; mend the producer, or raise the limit and replay.

      - alert: StreamtdNotConverging
        expr: >-
          sum by (job, algorithm) (rate(streamtd_fits_total{converged="false"}[10m]))
          > 0.5 * sum by (job, algorithm) (rate(streamtd_fits_total[10m]))
        for: 15m
        labels: {severity: warning}
        annotations:
          summary: Most fits of an estimator stop at the iteration limit.
          action: Raise estimation.max_iterations or estimation.tolerance.

      - record: job:streamtd_verdict_flips:increase10m
        expr: sum by (job) (increase(streamtd_verdict_flips_total[10m]))

      - alert: StreamtdMassFlip
        expr: >-
          job:streamtd_verdict_flips:increase10m
          > clamp_min(5 * avg_over_time(job:streamtd_verdict_flips:increase10m[6h] offset 10m), 20)
        labels: {severity: warning}
        annotations:
          summary: Over 20 verdicts were withdrawn or reversed in ten minutes, five times the usual number.
          action: Run `streamtd explain` on a few, and look for wrong labels, new settings or a flood of accounts.

      # Silent while Redis has no maxmemory: watch the machine's memory then.
      - alert: StreamtdRedisMemory
        expr: max by (job) (streamtd_redis_memory_used_bytes / (streamtd_redis_memory_limit_bytes > 0)) > 0.8
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: Redis is over 80% of maxmemory. Scoring pauses when it is full.
          action: Raise maxmemory, or lower window.retention or window.max_remembered. Never turn on eviction.

      # Not increase(), which misses a count made at start-up, before the first scrape.
      - alert: StreamtdRecordsMissed
        expr: >-
          streamtd_records_missed_total > 0
          unless streamtd_records_missed_total == streamtd_records_missed_total offset 1h
        labels: {severity: critical}
        annotations:
          summary: Kafka deleted records before they were read.
          action: Feed that period again, as repeats count once, and raise the topic's retention.

      - alert: StreamtdWindowFull
        expr: sum by (job) (increase(streamtd_expired_early_total[1h])) > 0
        labels: {severity: warning}
        annotations:
          summary: A scope is short of room, so posts leave the window early.
          action: Raise state.memory or window.max_events, whichever the log names, or shorten window.length.
