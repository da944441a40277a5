# Only those who need a port may reach it.
# No pod may reach the viewer. `kubectl port-forward` is not subject to policies.
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: closed
spec:
  podSelector: {}
  policyTypes: [Ingress]
---
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: world
spec:
  podSelector:
    matchLabels:
      app.kubernetes.io/name: posse-world
  policyTypes: [Ingress]
  ingress:
    - from:
        - podSelector:
            matchLabels:
              app.kubernetes.io/name: posse-guard
      ports:
        - port: 7400
    - from:
        - podSelector:
            matchLabels:
              app.kubernetes.io/name: posse-viewer
      ports:
        - port: 7402
---
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: squad
spec:
  podSelector:
    matchLabels:
      app.kubernetes.io/name: posse-guard
  policyTypes: [Ingress]
  ingress:
    - from:
        - podSelector:
            matchLabels:
              app.kubernetes.io/name: posse-guard
      ports:
        - port: 7401
