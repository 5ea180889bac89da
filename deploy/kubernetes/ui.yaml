# The page shows posts and has no login, so it listens on the pod's loopback, out of reach of
# Services and probes. Open it with: kubectl port-forward deployment/streamtd-ui 9465
apiVersion: apps/v1
kind: Deployment
metadata:
  name: streamtd-ui
  labels: {app.kubernetes.io/name: streamtd, app.kubernetes.io/component: ui}
spec:
  replicas: 1
  selector:
    matchLabels: {app.kubernetes.io/name: streamtd, app.kubernetes.io/component: ui}
  template:
    metadata:
      labels: {app.kubernetes.io/name: streamtd, app.kubernetes.io/component: ui}
    spec:
      automountServiceAccountToken: false
      enableServiceLinks: false
      securityContext:
        runAsNonRoot: true
        fsGroup: 10001
        seccompProfile: {type: RuntimeDefault}
      containers:
        - name: streamtd
          image: streamtd
          args: [ui]
          env:
            - {name: STREAMTD_CONFIG, value: /etc/streamtd/config.yaml}
          resources:
            requests: {cpu: 100m, memory: 512Mi}
            limits: {memory: 4Gi}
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
              - {key: redis-password, path: redis-password}
        - name: tmp
          emptyDir: {}
