apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: dcproxy
spec:
  maxUnavailable: 1
  selector:
    matchLabels:
      app.kubernetes.io/name: dcproxy
