rule_files: [alerts.yaml]
evaluation_interval: 1m

tests:
  - name: a quiet topic sets off nothing
    interval: 1m
    input_series:
      - {series: 'up{job="streamtd"}', values: 1x120}
      - {series: 'streamtd_consumer_lag_records{job="streamtd", topic="events"}', values: 0x120}
      - {series: 'streamtd_consumer_lag_records{job="streamtd", topic="labels"}', values: 0x120}
      - {series: 'streamtd_consumer_lag_records{job="streamtd", topic="batches"}', values: 0x120}
      - {series: 'streamtd_consumer_lag_seconds{job="streamtd", topic="events"}', values: 0x120}
      - {series: 'streamtd_dependency_up{job="streamtd", dependency="kafka"}', values: 1x120}
      - {series: 'streamtd_unscored_seconds{job="streamtd"}', values: 0x120}
      - {series: 'streamtd_rounds_total{job="streamtd", outcome="failed"}', values: 0x120}
      - {series: 'streamtd_events_total{job="streamtd", outcome="dead_letter"}', values: 2x120}
      - {series: 'streamtd_events_total{job="streamtd", outcome="accepted"}', values: 100x120}
      - {series: 'streamtd_fits_total{job="streamtd", algorithm="em-multif", converged="false"}', values: 9x120}
      - {series: 'streamtd_fits_total{job="streamtd", algorithm="em-multif", converged="true"}', values: 0x120}
      - {series: 'streamtd_verdict_flips_total{job="streamtd"}', values: 50x120}
      - {series: 'streamtd_redis_memory_used_bytes{job="streamtd"}', values: 10x120}
      - {series: 'streamtd_redis_memory_limit_bytes{job="streamtd"}', values: 100x120}
      - {series: 'streamtd_records_missed_total{job="streamtd"}', values: 0x120}
      - {series: 'streamtd_expired_early_total{job="streamtd"}', values: 0x120}
    promql_expr_test:
      - {eval_time: 2h, expr: 'count_over_time(ALERTS[2h])', exp_samples: []}

  - name: a worker that stays down, but not one that restarts
    interval: 1m
    input_series:
      - {series: 'up{job="streamtd"}', values: 1 0 1x3 0x10}
      - {series: 'up{job="other"}', values: 0x20}
    promql_expr_test:
      - {eval_time: 2m, expr: 'ALERTS{alertname="StreamtdDown", alertstate="firing"}', exp_samples: []}
      - eval_time: 8m
        expr: count(ALERTS{alertname="StreamtdDown", alertstate="firing"})
        exp_samples: [{labels: '{}', value: 1}]

  - name: the scorers go away
    interval: 1m
    input_series:
      - {series: 'streamtd_consumer_lag_records{job="streamtd", topic="events"}', values: 0x120}
      - {series: 'streamtd_consumer_lag_records{job="streamtd", topic="labels"}', values: 0x120}
      - {series: 'streamtd_consumer_lag_records{job="streamtd", topic="batches"}', values: 0x14 stale}
    promql_expr_test:
      - {eval_time: 20m, expr: 'ALERTS{alertname="StreamtdTopicUnread", alertstate="firing"}', exp_samples: []}
      - eval_time: 30m
        expr: count(ALERTS{alertname="StreamtdTopicUnread", alertstate="firing"})
        exp_samples: [{labels: '{}', value: 1}]

  - name: nothing is scraped at all
    interval: 1m
    input_series: []
    promql_expr_test:
      - eval_time: 15m
        expr: count(ALERTS{alertname="StreamtdTopicUnread", alertstate="firing"})
        exp_samples: [{labels: '{}', value: 1}]

  - name: Redis stays down
    interval: 1m
    input_series:
      - {series: 'streamtd_dependency_up{job="streamtd", dependency="redis"}', values: 1 0 1x3 0x10}
      - {series: 'streamtd_dependency_up{job="streamtd", dependency="kafka"}', values: 1x20}
    promql_expr_test:
      - {eval_time: 2m, expr: 'ALERTS{alertname="StreamtdDependencyDown", alertstate="firing"}', exp_samples: []}
      - eval_time: 8m
        expr: count by (dependency) (ALERTS{alertname="StreamtdDependencyDown", alertstate="firing"})
        exp_samples: [{labels: '{dependency="redis"}', value: 1}]

  - name: lag that lasts, but not a burst
    interval: 1m
    input_series:
      - {series: 'streamtd_consumer_lag_seconds{job="streamtd", topic="events"}', values: 300x4 0x4 90x20}
    promql_expr_test:
      - {eval_time: 12m, expr: 'ALERTS{alertname="StreamtdLagging", alertstate="firing"}', exp_samples: []}
      - eval_time: 21m
        expr: count by (topic) (ALERTS{alertname="StreamtdLagging", alertstate="firing"})
        exp_samples: [{labels: '{topic="events"}', value: 1}]

  - name: a backlog of which nothing has been read yet
    interval: 1m
    input_series:
      - {series: 'streamtd_consumer_lag_records{job="streamtd", topic="events"}', values: 2000000x20}
    promql_expr_test:
      - eval_time: 11m
        expr: count by (topic) (ALERTS{alertname="StreamtdLagging", alertstate="firing"})
        exp_samples: [{labels: '{topic="events"}', value: 1}]

  - name: evidence waits for a round
    interval: 1m
    input_series:
      - {series: 'streamtd_unscored_seconds{job="streamtd"}', values: 1x5 60+60x10}
    promql_expr_test:
      - {eval_time: 5m, expr: 'ALERTS{alertname="StreamtdVerdictsStale", alertstate="firing"}', exp_samples: []}
      - eval_time: 10m
        expr: count(ALERTS{alertname="StreamtdVerdictsStale", alertstate="firing"})
        exp_samples: [{labels: '{}', value: 1}]

  - name: rounds that keep failing, but not one
    interval: 1m
    input_series:
      - {series: 'streamtd_rounds_total{job="streamtd", outcome="failed"}', values: 0 1x14 1+60x20}
    promql_expr_test:
      - {eval_time: 12m, expr: 'ALERTS{alertname="StreamtdRoundsFailing", alertstate="firing"}', exp_samples: []}
      - eval_time: 30m
        expr: count(ALERTS{alertname="StreamtdRoundsFailing", alertstate="firing"})
        exp_samples: [{labels: '{}', value: 1}]

  - name: a rising share of dead letters
    interval: 1m
    input_series:
      - {series: 'streamtd_events_total{job="streamtd", outcome="dead_letter"}', values: 0+5x20 200+100x20}
      - {series: 'streamtd_events_total{job="streamtd", outcome="accepted"}', values: 0+1000x41}
    promql_expr_test:
      - {eval_time: 20m, expr: 'ALERTS{alertname="StreamtdDeadLetters", alertstate="firing"}', exp_samples: []}
      - eval_time: 35m
        expr: count(ALERTS{alertname="StreamtdDeadLetters", alertstate="firing"})
        exp_samples: [{labels: '{}', value: 1}]

  - name: a few dead letters on a quiet topic
    interval: 1m
    input_series:
      - {series: 'streamtd_events_total{job="streamtd", outcome="dead_letter"}', values: 0 3x20}
      - {series: 'streamtd_events_total{job="streamtd", outcome="accepted"}', values: 0x21}
    promql_expr_test:
      - {eval_time: 9m, expr: 'ALERTS{alertname="StreamtdDeadLetters", alertstate="firing"}', exp_samples: []}

  - name: one estimator stops converging
    interval: 1m
    input_series:
      - {series: 'streamtd_fits_total{job="streamtd", algorithm="em-multif", converged="false"}', values: 0+50x30}
      - {series: 'streamtd_fits_total{job="streamtd", algorithm="em-multif", converged="true"}', values: 0+10x30}
      - series: 'streamtd_fits_total{job="streamtd", algorithm="calibrated-multif", converged="false"}'
        values: 0+5x30
      - series: 'streamtd_fits_total{job="streamtd", algorithm="calibrated-multif", converged="true"}'
        values: 0+55x30
    promql_expr_test:
      - {eval_time: 10m, expr: 'ALERTS{alertname="StreamtdNotConverging", alertstate="firing"}', exp_samples: []}
      - eval_time: 20m
        expr: count by (algorithm) (ALERTS{alertname="StreamtdNotConverging", alertstate="firing"})
        exp_samples: [{labels: '{algorithm="em-multif"}', value: 1}]

  - name: a burst of flips, but not a busy stream's usual ones
    interval: 1m
    input_series:
      - {series: 'streamtd_verdict_flips_total{job="streamtd"}', values: 0+10x60 1600+10x20}
    promql_expr_test:
      - {eval_time: 60m, expr: 'ALERTS{alertname="StreamtdMassFlip", alertstate="firing"}', exp_samples: []}
      - eval_time: 63m
        expr: count(ALERTS{alertname="StreamtdMassFlip", alertstate="firing"})
        exp_samples: [{labels: '{}', value: 1}]
      - {eval_time: 75m, expr: 'ALERTS{alertname="StreamtdMassFlip", alertstate="firing"}', exp_samples: []}

  - name: a few flips after hours of none
    interval: 1m
    input_series:
      - {series: 'streamtd_verdict_flips_total{job="streamtd"}', values: 0x60 10x10}
    promql_expr_test:
      - {eval_time: 63m, expr: 'ALERTS{alertname="StreamtdMassFlip", alertstate="firing"}', exp_samples: []}

  - name: Redis fills up
    interval: 1m
    input_series:
      - {series: 'streamtd_redis_memory_used_bytes{job="streamtd"}', values: 70x10 90x10}
      - {series: 'streamtd_redis_memory_limit_bytes{job="streamtd"}', values: 100x21}
    promql_expr_test:
      - {eval_time: 10m, expr: 'ALERTS{alertname="StreamtdRedisMemory", alertstate="firing"}', exp_samples: []}
      - eval_time: 17m
        expr: count(ALERTS{alertname="StreamtdRedisMemory", alertstate="firing"})
        exp_samples: [{labels: '{}', value: 1}]

  - name: Redis has no limit
    interval: 1m
    input_series:
      - {series: 'streamtd_redis_memory_used_bytes{job="streamtd"}', values: 90x20}
      - {series: 'streamtd_redis_memory_limit_bytes{job="streamtd"}', values: 0x20}
    promql_expr_test:
      - {eval_time: 17m, expr: 'ALERTS{alertname="StreamtdRedisMemory", alertstate="firing"}', exp_samples: []}

  - name: records missed before the first scrape alert for an hour
    interval: 1m
    input_series:
      - {series: 'streamtd_records_missed_total{job="streamtd"}', values: _x5 40x90}
    promql_expr_test:
      - eval_time: 6m
        expr: count(ALERTS{alertname="StreamtdRecordsMissed", alertstate="firing"})
        exp_samples: [{labels: '{}', value: 1}]
      - {eval_time: 70m, expr: 'ALERTS{alertname="StreamtdRecordsMissed", alertstate="firing"}', exp_samples: []}

  - name: a scope reaches its cap
    interval: 1m
    input_series:
      - {series: 'streamtd_expired_early_total{job="streamtd"}', values: 0x5 5000x5}
    promql_expr_test:
      - {eval_time: 5m, expr: 'ALERTS{alertname="StreamtdWindowFull", alertstate="firing"}', exp_samples: []}
      - eval_time: 7m
        expr: count(ALERTS{alertname="StreamtdWindowFull", alertstate="firing"})
        exp_samples: [{labels: '{}', value: 1}]
