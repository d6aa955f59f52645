apiVersion: batch/v1
kind: Job
metadata:
  name: dcproxy-tag
spec:
  completionMode: Indexed
  completions: 8  # The N of --slice, below.
  parallelism: 8  # Lower it to go easier on the backend.
  backoffLimitPerIndex: 6  # A new pod goes on where the last one stopped.
  ttlSecondsAfterFinished: 86400
  podFailurePolicy:
    rules:
      - action: FailJob  # A wrong setting, which no retry mends.
        onExitCodes: {containerName: tag, operator: In, values: [2]}
      - action: Ignore  # An evicted pod uses up no retry.
        onPodConditions:
          - {type: DisruptionTarget, status: "True"}
  template:
    spec:
      restartPolicy: Never
      automountServiceAccountToken: false
      enableServiceLinks: false
      securityContext:
        runAsNonRoot: true
        runAsUser: 10001
        runAsGroup: 10001
        seccompProfile: {type: RuntimeDefault}
      containers:
        - name: tag
          image: dcproxy
          args: [tag, --config, /etc/dcproxy/config.yaml, --header, "@/etc/dcproxy-secret/headers",
                 --slice, $(JOB_COMPLETION_INDEX)/8]
          env:
            - name: JOB_COMPLETION_INDEX
              valueFrom:
                fieldRef: {fieldPath: "metadata.annotations['batch.kubernetes.io/job-completion-index']"}
          resources:
            requests: {cpu: "1", memory: 512Mi}
            limits: {memory: 1Gi}
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities:
              drop: [ALL]
          volumeMounts:
            - {name: config, mountPath: /etc/dcproxy, readOnly: true}
            - {name: secret, mountPath: /etc/dcproxy-secret, readOnly: true}
            - {name: models, mountPath: /models, readOnly: true}
            - {name: tmp, mountPath: /tmp}
      volumes:
        - name: config
          configMap: {name: dcproxy-tag}
        - name: secret  # Its key `headers` holds lines such as `Authorization: ...`, or nothing.
          secret: {secretName: dcproxy-tag}
        - name: models  # The claim of ../../model-volume.
          persistentVolumeClaim: {claimName: dcproxy-models, readOnly: true}
        - name: tmp
          emptyDir: {medium: Memory, sizeLimit: 128Mi}
