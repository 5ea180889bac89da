# Decodes and reads posts. It holds no state: add pods when the input topic lags.
apiVersion: apps/v1
kind: Deployment
metadata:
  name: streamtd-ingest
  labels: {app.kubernetes.io/name: streamtd, app.kubernetes.io/component: ingest}
spec:
  replicas: 2
  selector:
    matchLabels: {app.kubernetes.io/name: streamtd, app.kubernetes.io/component: ingest}
  template:
    metadata:
      labels: {app.kubernetes.io/name: streamtd, app.kubernetes.io/component: ingest}
      annotations:
        prometheus.io/scrape: "true"
        prometheus.io/port: "9464"
    spec:
      terminationGracePeriodSeconds: 35 # It drains within 25.
      automountServiceAccountToken: false
      enableServiceLinks: false
      securityContext:
        runAsNonRoot: true
        fsGroup: 10001
        seccompProfile: {type: RuntimeDefault}
      containers:
        - name: streamtd
          image: streamtd
          args: [run, --role, ingest]
          env:
            - {name: STREAMTD_CONFIG, value: /etc/streamtd/config.yaml}
          ports:
            - {name: metrics, containerPort: 9464}
          # /healthz stays well while Kafka or Redis is down, so their outage restarts no pod.
          startupProbe:
            httpGet: {path: /healthz, port: metrics}
            periodSeconds: 2
            timeoutSeconds: 5
            failureThreshold: 60
          livenessProbe:
            httpGet: {path: /healthz, port: metrics}
            timeoutSeconds: 5
            failureThreshold: 6
          readinessProbe:
            httpGet: {path: /readyz, port: metrics}
            timeoutSeconds: 5
          resources:
            requests: {cpu: "1", memory: 512Mi}
            limits: {memory: 1Gi}
          securityContext:
            readOnlyRootFilesystem: true
            allowPrivilegeEscalation: false
            capabilities: {drop: [ALL]}
          volumeMounts:
            - {name: config, mountPath: /etc/streamtd, readOnly: true}
            - {name: secrets, mountPath: /run/secrets/streamtd, readOnly: true}
            - {name: tmp, mountPath: /tmp}
      volumes:
        - name: config
          configMap: {name: streamtd}
        - name: secrets
          secret:
            secretName: streamtd
            defaultMode: 288 # 0440
            items:
              - {key: kafka-password, path: kafka-password}
        - name: tmp
          emptyDir: {}
