# Scans one Postgres database in four shards. A fifth pod merges their reports, and the Job fails
# if the scan was incomplete or found a write-path credential. It needs Kubernetes 1.29 or later, and:
#   - an image with sh and scan-secrets;
#   - a Secret named memsweep with the keys DATABASE_URL and MEMSWEEP_KEY;
#   - a ReadWriteMany claim named memsweep-reports.
apiVersion: batch/v1
kind: Job
metadata:
  generateName: memsweep-
spec:
  completionMode: Indexed
  # SHARDS, and one more for the merge.
  completions: 5
  parallelism: 5
  # A shard that fails does not stop the others, so what they find is still reported.
  backoffLimitPerIndex: 0
  activeDeadlineSeconds: 7200
  template:
    spec:
      restartPolicy: Never
      automountServiceAccountToken: false
      securityContext: {runAsNonRoot: true, runAsUser: 65532, fsGroup: 65532}
      containers:
        - name: scan
          image: memsweep:local
          workingDir: /reports
          command:
            - sh
            - -ec
            - |
              mkdir -p "$RUN"
              cd "$RUN"
              shard=$((JOB_COMPLETION_INDEX + 1))
              if [ "$shard" -le "$SHARDS" ]; then
                exec scan-secrets --shard "$shard/$SHARDS" --fail-on never -o "shard-$shard.json"
              fi
              # A report appears whole or not at all, so its name is a signal.
              until [ "$(ls | grep -c '^shard-')" -eq "$SHARDS" ] || [ "$PATIENCE" -eq 0 ]; do
                sleep 1
                PATIENCE=$((PATIENCE - 1))
              done
              exec scan-secrets render shard-*.json --fail-on write-path -o report.json -o report.md
          envFrom:
            - secretRef: {name: memsweep}
          env:
            - {name: SHARDS, value: "4"}
            # Seconds that the merge waits before it calls a shard missing.
            - {name: PATIENCE, value: "3600"}
            # Each run has its own folder, so that no shard of an earlier one can stand in.
            - name: RUN
              valueFrom:
                fieldRef: {fieldPath: "metadata.labels['batch.kubernetes.io/job-name']"}
          resources:
            requests: {cpu: "1", memory: 256Mi}
            limits: {memory: 1Gi}
          securityContext: {allowPrivilegeEscalation: false, readOnlyRootFilesystem: true}
          volumeMounts:
            - {name: reports, mountPath: /reports}
      volumes:
        - name: reports
          persistentVolumeClaim: {claimName: memsweep-reports}
