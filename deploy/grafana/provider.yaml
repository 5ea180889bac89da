apiVersion: 1
providers:
  - name: streamtd
    type: file
    options:
      path: /etc/grafana/dashboards
