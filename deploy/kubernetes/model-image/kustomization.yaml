# The model comes in an image of its own. A new tag rolls the pods, and `kubectl rollout undo` goes back.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
resources: [../base]
patches:
  - path: deployment.yaml
images:
  - name: dcproxy-model
    newName: registry.example.org/dcproxy-model
    newTag: "1"
