apiVersion: apps/v1
kind: Deployment
metadata:
  name: dcproxy
spec:
  template:
    spec:
      containers:
        - name: dcproxy
          env:
            - {name: DCPROXY_MODEL, value: /models/current}
          volumeMounts:
            - {name: models, mountPath: /models, readOnly: true}
      volumes:
        - name: models
          persistentVolumeClaim: {claimName: dcproxy-models, readOnly: true}
