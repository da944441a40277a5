# Every guard answers to this name, so any one who is alive can introduce a newcomer.
apiVersion: v1
kind: Service
metadata:
  name: squad
spec:
  clusterIP: None
  # Guards look for one another as soon as they join, which is before a probe has seen it.
  publishNotReadyAddresses: true
  selector:
    app.kubernetes.io/name: posse-guard
  ports:
    - name: peer
      port: 7401
---
apiVersion: apps/v1
kind: StatefulSet
metadata:
  name: guard
spec:
  replicas: 8
  serviceName: squad
  # The world waits only briefly for the whole squad, and one sick guard must not hold up the rest.
  podManagementPolicy: Parallel
  # A checkpoint outlives its pod, but is of no use in another run.
  persistentVolumeClaimRetentionPolicy:
    whenDeleted: Delete
    whenScaled: Delete
  selector:
    matchLabels:
      app.kubernetes.io/name: posse-guard
  template:
    metadata:
      labels:
        app.kubernetes.io/name: posse-guard
    spec:
      containers:
        - name: posse
          image: posse
          # Every name follows from the index, so a new pod is the same guard.
          command:
            - sh
            - -c
            - |
              set -- $ROSTER
              [ "$INDEX" -lt $# ] || exec posse agent "recruit-$INDEX"
              shift "$INDEX"
              exec posse agent "$1"
          envFrom:
            - configMapRef:
                name: squad
          env:
            - name: INDEX
              valueFrom:
                fieldRef:
                  fieldPath: metadata.labels['apps.kubernetes.io/pod-index']
            - name: POSSE_WORLD
              value: world
            - name: POSSE_PEERS
              value: squad
            - name: POSSE_LISTEN
              value: 0.0.0.0:7401
            - name: POSSE_KEY_FILE
              value: /run/posse/squad.key
            - name: POSSE_TLS_CA
              value: /run/posse/ca.pem
            - name: POSSE_TLS_CERT
              value: /run/posse/guard.pem
            - name: POSSE_TLS_KEY
              value: /run/posse/guard.key
          ports:
            - name: peer
              containerPort: 7401
          # Kubernetes' own gRPC probe has no TLS.
          readinessProbe:
            exec:
              command: [posse, ctl, health, "127.0.0.1:7401"]
            periodSeconds: 2
            timeoutSeconds: 3
          # He is healthy only while joined, so that probe would kill every guard whenever the world is away.
          livenessProbe:
            tcpSocket:
              port: peer
          resources:
            requests:
              cpu: 25m
              memory: 32Mi
            limits:
              cpu: 500m
              memory: 256Mi
          volumeMounts:
            - name: secrets
              mountPath: /run/posse
              readOnly: true
            - name: state
              mountPath: /var/lib/posse
      volumes:
        # Neither the token nor the world's private key.
        - name: secrets
          secret:
            secretName: posse
            defaultMode: 0440
            items:
              - key: squad.key
                path: squad.key
              - key: ca.pem
                path: ca.pem
              - key: guard.pem
                path: guard.pem
              - key: guard.key
                path: guard.key
  volumeClaimTemplates:
    - metadata:
        name: state
      spec:
        accessModes: [ReadWriteOnce]
        resources:
          requests:
            storage: 64Mi
