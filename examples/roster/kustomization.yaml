# kubectl apply -k examples/roster
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
resources:
  - workload.yaml
configMapGenerator:
  - name: peers-sidecar
    files:
      - peers.mjs
    options:
      disableNameSuffixHash: true
