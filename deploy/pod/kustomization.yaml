# What every Posse pod has in common. Each has one container, which is called posse.
apiVersion: kustomize.config.k8s.io/v1alpha1
kind: Component

images:
  - name: posse
    newName: posse
    newTag: local

patches:
  - path: restricted.yaml
    target:
      kind: Deployment|StatefulSet|Job
