apiVersion: v1
kind: Service
metadata:
  name: world
spec:
  selector:
    app.kubernetes.io/name: posse-world
  ports:
    - name: world
      port: 7400
    - name: observer
      port: 7402
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: world
spec:
  replicas: 1
  # Two worlds at once would split the squad between two runs.
  strategy:
    type: Recreate
  selector:
    matchLabels:
      app.kubernetes.io/name: posse-world
  template:
    metadata:
      labels:
        app.kubernetes.io/name: posse-world
    spec:
      containers:
        - name: posse
          image: posse
          args: [world, $(SCENARIO), --listen, "0.0.0.0:7400", --observer-listen, "0.0.0.0:7402"]
          envFrom:
            - configMapRef:
                name: squad
          env:
            - name: POSSE_KEY_FILE
              value: /run/posse/squad.key
            - name: POSSE_TOKEN_FILE
              value: /run/posse/observer.token
            - name: POSSE_TLS_CA
              value: /run/posse/ca.pem
            - name: POSSE_TLS_CERT
              value: /run/posse/world.pem
            - name: POSSE_TLS_KEY
              value: /run/posse/world.key
          ports:
            - name: world
              containerPort: 7400
            - name: observer
              containerPort: 7402
          # Kubernetes' own gRPC probe has no TLS.
          readinessProbe:
            exec:
              command: [posse, ctl, health, "127.0.0.1:7400"]
            periodSeconds: 2
            timeoutSeconds: 3
          # Patient, since a restart ends the run.
          livenessProbe:
            exec:
              command: [posse, ctl, health, "127.0.0.1:7400"]
            timeoutSeconds: 3
            failureThreshold: 6
          resources:
            requests:
              cpu: 100m
              memory: 64Mi
            limits:
              cpu: "1"
              memory: 512Mi
          volumeMounts:
            - name: secrets
              mountPath: /run/posse
              readOnly: true
      volumes:
        - name: secrets
          secret:
            secretName: posse
            defaultMode: 0440
            items:
              - key: squad.key
                path: squad.key
              - key: observer.token
                path: observer.token
              - key: ca.pem
                path: ca.pem
              - key: world.pem
                path: world.pem
              - key: world.key
                path: world.key
