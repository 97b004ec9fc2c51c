# What every install has. Apply an overlay, which adds the rights.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
resources:
  - namespace.yaml
  - crds
  - server.yaml
