# Their pods come from the Job, by the rules in kustomization.yaml.
apiVersion: batch/v1
kind: CronJob
metadata:
  name: dcproxy-tag-new
spec:
  schedule: "*/10 * * * *"
  concurrencyPolicy: Forbid
  jobTemplate:
    spec: {backoffLimit: 1, template: {}}
---
# Finds the documents whose text a partial update has changed. Without such updates, set `suspend: true`.
apiVersion: batch/v1
kind: CronJob
metadata:
  name: dcproxy-tag-recheck
spec:
  schedule: "35 2 * * *"
  concurrencyPolicy: Forbid
  jobTemplate:
    spec: {backoffLimit: 1, template: {}}
