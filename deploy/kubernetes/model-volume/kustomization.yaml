# The model lies on a shared volume. Pods pick up each new one with no restart.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
resources: [../base, claim.yaml]
patches:
  - path: deployment.yaml
