apiVersion: v1
kind: PersistentVolumeClaim
metadata:
  name: parts
spec:
  # Every storage class has this mode, but it serves one node at a time. ReadWriteMany spreads the shards.
  accessModes: [ReadWriteOnce]
  resources:
    requests:
      storage: 1Gi
---
apiVersion: batch/v1
kind: Job
metadata:
  name: sweep
spec:
  completionMode: Indexed
  completions: 4
  parallelism: 4
  # A shard with a crashed run fails every time, and must not end the others.
  backoffLimitPerIndex: 3
  # A new pod resumes its shard. With this policy it starts only once the old one has ended.
  podFailurePolicy:
    rules:
      - action: Ignore
        onPodConditions:
          - type: DisruptionTarget
      # Bad arguments or files, which no retry mends.
      - action: FailJob
        onExitCodes:
          operator: In
          values: [2]
  template:
    spec:
      restartPolicy: Never
      containers:
        - name: posse
          image: posse
          # Indexes run from 0, and shard 0 is shard N.
          args:
            - sweep
            - /experiment/experiment.toml
            - --shard=$(JOB_COMPLETION_INDEX)/$(SHARDS)
            - --out=/parts/part-$(JOB_COMPLETION_INDEX)
            - --threads=1
          env:
            - name: SHARDS
              value: copied from completions
          resources:
            requests:
              cpu: 500m
              memory: 128Mi
            limits:
              cpu: "1"
              memory: 1Gi
          volumeMounts:
            - name: experiment
              mountPath: /experiment
              readOnly: true
            - name: parts
              mountPath: /parts
      volumes:
        - name: experiment
          configMap:
            name: experiment
        - name: parts
          persistentVolumeClaim:
            claimName: parts
