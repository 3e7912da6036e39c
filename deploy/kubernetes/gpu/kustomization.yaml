apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
resources:
  - ../base
images:
  - name: salvo
    newName: salvo-gpu  # Where you pushed the image.
    newTag: 0.2.0
patches:
  - path: deployment.yaml
  - path: autoscaler.yaml
