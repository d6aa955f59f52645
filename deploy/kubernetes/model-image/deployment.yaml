apiVersion: apps/v1
kind: Deployment
metadata:
  name: dcproxy
spec:
  template:
    spec:
      initContainers:
        - name: model
          image: dcproxy-model
          command: [cp, -RT, /packed, /models/model]
          resources:
            requests: {cpu: 100m, memory: 32Mi}
            limits: {memory: 256Mi}
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities:
              drop: [ALL]
          volumeMounts:
            - {name: models, mountPath: /models}
      containers:
        - name: dcproxy
          env:
            - {name: DCPROXY_MODEL, value: /models/model}
          volumeMounts:
            - {name: models, mountPath: /models, readOnly: true}
      volumes:
        - name: models
          emptyDir: {}
