# The demo squad. Its pods wait for the Secret called posse: see docs/kubernetes.md.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
namespace: posse

resources:
  - namespace.yaml
  - world.yaml
  - viewer.yaml
  - guards.yaml
  - network-policy.yaml

components:
  - ../pod

configMapGenerator:
  - name: squad
    literals:
      - SCENARIO=demo
      # The scenario's guards, from pod guard-0 on. Pods beyond the list are recruits.
      - ROSTER=sergeant guard-1 guard-2 guard-3 guard-4 dog camera tripwire
      - POSSE_LOG_FORMAT=text
