apiVersion: apps/v1
kind: Deployment
metadata:
  name: dcproxy
spec:
  selector:
    matchLabels:
      app.kubernetes.io/name: dcproxy
  strategy:
    rollingUpdate: {maxUnavailable: 0, maxSurge: 25%}
  template:
    metadata:
      annotations:
        prometheus.io/scrape: "true"
        prometheus.io/port: "9464"
    spec:
      terminationGracePeriodSeconds: 45
      automountServiceAccountToken: false
      enableServiceLinks: false
      securityContext:
        runAsNonRoot: true
        runAsUser: 10001
        runAsGroup: 10001
        seccompProfile: {type: RuntimeDefault}
      topologySpreadConstraints:
        - maxSkew: 1
          topologyKey: kubernetes.io/hostname
          whenUnsatisfiable: ScheduleAnyway
          labelSelector:
            matchLabels:
              app.kubernetes.io/name: dcproxy
      containers:
        - name: dcproxy
          image: dcproxy
          args: [serve, --config, /etc/dcproxy/config.yaml]
          env:
            - name: DCPROXY_REDIS
              valueFrom:
                secretKeyRef: {name: dcproxy, key: redis-url, optional: true}
          ports:
            - {name: http, containerPort: 8080}
            - {name: metrics, containerPort: 9464}
          startupProbe:
            httpGet: {path: /_dcproxy/health, port: http}
            periodSeconds: 2
            failureThreshold: 90
          readinessProbe:
            httpGet: {path: /_dcproxy/ready, port: http}
            periodSeconds: 3
            timeoutSeconds: 2
          livenessProbe:
            httpGet: {path: /_dcproxy/health, port: http}
            periodSeconds: 10
            timeoutSeconds: 5
          resources:  # No CPU limit: throttling would stall searches.
            requests: {cpu: "1", memory: 512Mi}
            limits: {memory: 1Gi}
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities:
              drop: [ALL]
          volumeMounts:
            - {name: config, mountPath: /etc/dcproxy, readOnly: true}
            - {name: tmp, mountPath: /tmp}
      volumes:
        - name: config
          configMap: {name: dcproxy}
        - name: tmp
          emptyDir: {medium: Memory, sizeLimit: 128Mi}
