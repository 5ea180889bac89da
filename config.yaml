# The settings that matter most. Use it with `streamtd run --config config.yaml`, and try it first
# with `streamtd check --config config.yaml`. docs/settings.md lists every setting.
# A variable overrides this file: STREAMTD_WINDOW__LENGTH=6h sets window.length.

kafka:
  bootstrap_servers: [127.0.0.1:9092]  # `make kafka` runs a broker here.
  group_id: streamtd                   # Workers with the same id share the work and the state.
  topics:                              # Created if missing.
    input: streamtd.events
    output: streamtd.verdicts
    labels: streamtd.labels
    dead_letter: streamtd.dead-letters
  partitions: 6                        # Of new input and output topics: the most ingest workers.
  internal_partitions: 4               # The most scorers. Choose it before the first run.
  # replication: 3
  # security_protocol: SASL_SSL
  # sasl_mechanism: SCRAM-SHA-512
  # sasl_username: streamtd
  # sasl_password_file: /run/secrets/kafka-password

# With no url, the daemon runs its own persistent server in state.dir. Several scorers need a shared one.
redis:
  # url: redis://127.0.0.1:6379
  # password_file: /run/secrets/redis-password

state:
  dir: .streamtd
  # memory: 3GB   # For all scopes, with the embedded server. Unset: three quarters of the container or machine.

window:
  length: 24h      # Event time that a verdict's evidence spans.
  retention: 30d   # How long an expired assertion is remembered, so that a reaction can revive it.
  step: 1s         # Wall-clock time between rounds.

assertions:
  similarity: cosine   # Or jaccard; or semantic, which needs the `semantic` extra.
  languages: [en, zh, es, pt, fr, de, ru, ar, hi, ja]  # Shipped word lists, or the path of your own.

estimation:
  algorithm: calibrated-multif                 # Gives `probability` and `verdict`.
  compare: [em-multif, pem-multif, cem-multif] # Run beside it, into `scores`. [] saves their CPU time.

verdicts:
  min_accounts: 2   # Accounts that must state an assertion, or react to it, before it gets a verdict.
  confidence: 0.8   # likely_true from this probability up, likely_false from 1 minus it down.
  min_change: 0.01  # The smallest move in probability that is published.

http:               # /metrics, /healthz and /readyz. They show no post.
  host: 127.0.0.1
  port: 9464

ui:                 # `streamtd ui`. It shows posts and has no login, so keep it on loopback.
  host: 127.0.0.1
  port: 9465

log:
  level: info
