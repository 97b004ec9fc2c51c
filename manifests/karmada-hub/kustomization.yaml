# Apply to the Karmada API server, not to the cluster that hosts it.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
resources:
  - ../base/crds
  - identity.yaml
  - interpreter.yaml
