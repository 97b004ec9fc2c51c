# A cluster where workloads run. It has no config file: its project publishes the settings.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
resources:
  - ../../base
  - rbac.yaml
patches:
  - target: { kind: Deployment, name: refgate }
    patch: |
      - op: replace
        path: /spec/template/spec/containers/0/args/1
        value: --roles=cell
