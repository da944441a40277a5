apiVersion: v1
kind: Service
metadata:
  name: viewer
spec:
  selector:
    app.kubernetes.io/name: posse-viewer
  ports:
    - name: http
      port: 8080
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: viewer
spec:
  replicas: 1
  selector:
    matchLabels:
      app.kubernetes.io/name: posse-viewer
  template:
    metadata:
      labels:
        app.kubernetes.io/name: posse-viewer
    spec:
      containers:
        - name: posse
          image: posse
          # Only `kubectl port-forward` reaches loopback, so the page never crosses the pod network.
          args: [view, --listen, "127.0.0.1:8080"]
          envFrom:
            - configMapRef:
                name: squad
          env:
            - name: POSSE_OBSERVER
              value: world
            - name: POSSE_TOKEN_FILE
              value: /run/posse/observer.token
            - name: POSSE_TLS_CA
              value: /run/posse/ca.pem
            - name: POSSE_RUNTIME_DIR
              value: /tmp/posse
            - name: POSSE_LINK_COMMAND
              value: kubectl -n posse exec deployment/viewer -- posse ctl link
          ports:
            - name: http
              containerPort: 8080
          readinessProbe:
            exec:
              command: [sh, -c, posse ctl link >/dev/null]
            periodSeconds: 2
            timeoutSeconds: 3
          resources:
            requests:
              cpu: 50m
              # The frames that it keeps for rewinding fill most of this.
              memory: 160Mi
            limits:
              cpu: "1"
              memory: 512Mi
          volumeMounts:
            - name: secrets
              mountPath: /run/posse
              readOnly: true
            - name: runtime
              mountPath: /tmp
      volumes:
        - name: runtime
          emptyDir: {}
        - name: secrets
          secret:
            secretName: posse
            defaultMode: 0440
            items:
              - key: observer.token
                path: observer.token
              - key: ca.pem
                path: ca.pem
