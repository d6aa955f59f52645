apiVersion: v1
kind: PersistentVolumeClaim
metadata:
  name: dcproxy-models
spec:
  accessModes: [ReadWriteMany]
  resources:
    requests: {storage: 10Gi}
