# Merges the shards of ../sweep. Apply it once they have finished.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
namespace: posse-sweep

resources:
  - job.yaml

components:
  - ../pod
