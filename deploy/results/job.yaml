apiVersion: batch/v1
kind: Job
metadata:
  name: results
spec:
  backoffLimit: 0
  # Once it is gone, applying it merges again.
  ttlSecondsAfterFinished: 600
  template:
    spec:
      restartPolicy: Never
      containers:
        - name: posse
          image: posse
          # Files can be copied only from a running container, so it stays for an hour.
          command:
            - sh
            - -ec
            - |
              # Runs that failed make the status 1, and the report says which.
              posse sweep merge /parts/part-* --out /out/results || test -e /out/results/report.html
              touch /out/merged
              exec sleep 3600
          readinessProbe:
            exec:
              command: [test, -e, /out/merged]
            periodSeconds: 2
          resources:
            requests:
              cpu: 100m
              memory: 128Mi
            limits:
              cpu: "1"
              memory: 2Gi
          volumeMounts:
            - name: parts
              mountPath: /parts
              readOnly: true
            - name: out
              mountPath: /out
      volumes:
        - name: parts
          persistentVolumeClaim:
            claimName: parts
        - name: out
          emptyDir: {}
