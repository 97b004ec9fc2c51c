# The cluster that holds workloads and their sources, and delivers them to cells.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
resources:
  - ../../base
  - ../../webhook
  - rbac.yaml
components:
  - ../../components/config
configMapGenerator:
  - name: refgate-config
    namespace: refgate-system
    files: [config.yaml]
patches:
  - target: { kind: Deployment, name: refgate }
    patch: |
      - op: replace
        path: /spec/template/spec/containers/0/args/1
        value: --roles=webhook,project
