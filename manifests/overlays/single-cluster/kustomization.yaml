# One cluster that admits workloads and runs them.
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
