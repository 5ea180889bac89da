# Everything on one machine, with every port on loopback. It needs two passwords in deploy/.env:
# see docs/deploying.md.

x-streamtd: &streamtd
  build:
    context: ..
    dockerfile: deploy/Dockerfile
  restart: unless-stopped
  init: true
  read_only: true
  tmpfs: [/tmp]
  cap_drop: [ALL]
  security_opt: ["no-new-privileges:true"]
  volumes: ["../config.yaml:/etc/streamtd/config.yaml:ro"]
  environment:
    STREAMTD_CONFIG: /etc/streamtd/config.yaml
    STREAMTD_KAFKA__BOOTSTRAP_SERVERS: kafka:19092
    STREAMTD_REDIS__URL: redis://redis:6379
    STREAMTD_REDIS__PASSWORD: ${REDIS_PASSWORD:?set it in deploy/.env}

services:
  streamtd:
    <<: *streamtd
    command: [run]
    stop_grace_period: 30s # It drains within 25.
    ports: ["127.0.0.1:9464:9464"]
    depends_on:
      kafka: {condition: service_healthy}
      redis: {condition: service_healthy}

  ui:
    <<: *streamtd
    command: [ui, --host, 0.0.0.0]
    healthcheck: {disable: true} # The image's own check asks the daemon.
    ports: ["127.0.0.1:9465:9465"]
    depends_on:
      redis: {condition: service_healthy}

  kafka:
    image: apache/kafka:4.2.1
    restart: unless-stopped
    ports: ["127.0.0.1:9092:9092"]
    volumes: ["kafka:/var/lib/kafka/data"]
    environment:
      KAFKA_NODE_ID: 1
      KAFKA_PROCESS_ROLES: broker,controller
      KAFKA_CONTROLLER_QUORUM_VOTERS: 1@localhost:9093
      KAFKA_CONTROLLER_LISTENER_NAMES: CONTROLLER
      # One address for the other containers, and one for commands run on the host.
      KAFKA_LISTENERS: INSIDE://:19092,HOST://:9092,CONTROLLER://localhost:9093
      KAFKA_ADVERTISED_LISTENERS: INSIDE://kafka:19092,HOST://127.0.0.1:9092
      KAFKA_LISTENER_SECURITY_PROTOCOL_MAP: INSIDE:PLAINTEXT,HOST:PLAINTEXT,CONTROLLER:PLAINTEXT
      KAFKA_INTER_BROKER_LISTENER_NAME: INSIDE
      KAFKA_LOG_DIRS: /var/lib/kafka/data
      KAFKA_AUTO_CREATE_TOPICS_ENABLE: "false"
      KAFKA_GROUP_INITIAL_REBALANCE_DELAY_MS: 0
      KAFKA_OFFSETS_TOPIC_REPLICATION_FACTOR: 1
      KAFKA_TRANSACTION_STATE_LOG_REPLICATION_FACTOR: 1
      KAFKA_TRANSACTION_STATE_LOG_MIN_ISR: 1
    healthcheck:
      test: [CMD, /opt/kafka/bin/kafka-topics.sh, --bootstrap-server, "kafka:19092", --list]
      interval: 15s
      timeout: 15s
      retries: 8

  redis:
    image: redis:8.2
    restart: unless-stopped
    command:
      - redis-server
      - --appendonly
      - "yes"
      - --maxmemory
      - ${REDIS_MAXMEMORY:-4gb}
      - --maxmemory-policy
      - noeviction
      - --requirepass
      - ${REDIS_PASSWORD:?set it in deploy/.env}
    volumes: ["redis:/data"]
    environment:
      REDISCLI_AUTH: ${REDIS_PASSWORD:?set it in deploy/.env}
    healthcheck:
      test: [CMD-SHELL, redis-cli ping | grep -q PONG]
      interval: 5s
      retries: 24

  # Redis's files keep what was deleted until they are written afresh.
  redis-purge:
    image: redis:8.2
    restart: unless-stopped
    init: true
    command: [sh, -c, "while redis-cli -h redis BGREWRITEAOF && redis-cli -h redis BGSAVE SCHEDULE; do sleep 43200; done"]
    environment:
      REDISCLI_AUTH: ${REDIS_PASSWORD:?set it in deploy/.env}
    depends_on:
      redis: {condition: service_healthy}

  prometheus:
    image: prom/prometheus:v3.5.0
    restart: unless-stopped
    ports: ["127.0.0.1:9090:9090"]
    volumes: ["./prometheus:/etc/prometheus:ro", "prometheus:/prometheus"]

  grafana:
    image: grafana/grafana:12.1.0
    restart: unless-stopped
    ports: ["127.0.0.1:3000:3000"]
    volumes:
      - ./grafana/datasource.yaml:/etc/grafana/provisioning/datasources/streamtd.yaml:ro
      - ./grafana/provider.yaml:/etc/grafana/provisioning/dashboards/streamtd.yaml:ro
      - ./grafana/dashboard.json:/etc/grafana/dashboards/streamtd.json:ro
      - grafana:/var/lib/grafana
    environment:
      GF_SECURITY_ADMIN_PASSWORD: ${GRAFANA_PASSWORD:?set it in deploy/.env}
      GF_DASHBOARDS_DEFAULT_HOME_DASHBOARD_PATH: /etc/grafana/dashboards/streamtd.json
      GF_ANALYTICS_REPORTING_ENABLED: "false"

volumes:
  kafka:
  redis:
  prometheus:
  grafana:
