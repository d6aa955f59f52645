apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
resources:
  - deployment.yaml
  - service.yaml
  - autoscaler.yaml
  - disruption-budget.yaml
labels:
  - pairs:
      app.kubernetes.io/name: dcproxy
    includeSelectors: true
configMapGenerator:  # Its name holds a hash, so a changed file rolls the pods.
  - name: dcproxy
    files: [config.yaml]
images:
  - name: dcproxy
    newName: registry.example.org/dcproxy
    newTag: 0.1.0
