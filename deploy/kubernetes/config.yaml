# streamtd's settings. Kafka and Redis are your own; the passwords come from the Secret `streamtd`.
kafka:
  bootstrap_servers: [kafka:9093]
  replication: 3
  partitions: 6           # The most ingest pods that get work.
  internal_partitions: 4  # The most score pods that get work.
  security_protocol: SASL_SSL
  sasl_mechanism: SCRAM-SHA-512
  sasl_username: streamtd
  sasl_password_file: /run/secrets/streamtd/kafka-password
redis:
  url: redis://redis:6379
  password_file: /run/secrets/streamtd/redis-password
