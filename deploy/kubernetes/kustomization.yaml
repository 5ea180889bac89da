# kubectl apply -k deploy/kubernetes, after setting the image here and the addresses in config.yaml.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
resources: [ingest.yaml, score.yaml, ui.yaml]
images:
  - name: streamtd
    newName: registry.example.org/streamtd
    newTag: 0.1.0
# The generated name changes with the content, so new settings restart the pods.
configMapGenerator:
  - name: streamtd
    files: [config.yaml]
