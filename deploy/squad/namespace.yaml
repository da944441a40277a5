apiVersion: v1
kind: Namespace
metadata:
  name: posse
  labels:
    pod-security.kubernetes.io/enforce: restricted
    # Enforcement refuses only pods. This reports a bad template when it is applied.
    pod-security.kubernetes.io/warn: restricted
