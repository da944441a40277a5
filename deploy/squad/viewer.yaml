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
          # The page keeps its login, since not every cluster enforces network policies.
          args: [view, --listen, "0.0.0.0:8080", --public-url, "http://127.0.0.1:8080"]
          envFrom:
            - configMapRef:
                name: squad
          env:
            - name: POSSE_OBSERVER
              value: world
            - name: POSSE_TOKEN_FILE
              value: /run/posse/observer.token
          ports:
            - name: http
              containerPort: 8080
          # An HTTP probe has no token, and would get 401.
          readinessProbe:
            tcpSocket:
              port: http
            periodSeconds: 2
          livenessProbe:
            tcpSocket:
              port: http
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
      volumes:
        - name: secrets
          secret:
            secretName: posse
            defaultMode: 0440
            items:
              - key: observer.token
                path: observer.token
