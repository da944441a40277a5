# Plays experiment.toml in shards. ../results merges them.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
namespace: posse-sweep

resources:
  - namespace.yaml
  - job.yaml

components:
  - ../pod

configMapGenerator:
  - name: experiment
    # These share one folder, so list here any scenario or map that the experiment names.
    files:
      - experiment.toml

# A pod is told its index, but not how many there are.
replacements:
  - source:
      kind: Job
      fieldPath: spec.completions
    targets:
      - select:
          kind: Job
        fieldPaths:
          - spec.template.spec.containers.[name=posse].env.[name=SHARDS].value
