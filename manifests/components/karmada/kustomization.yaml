# For the project overlay: delivers through a Karmada hub.
# It needs the Secret refgate-hub in refgate-system, with the hub's kubeconfig under the key `kubeconfig`.
apiVersion: kustomize.config.k8s.io/v1alpha1
kind: Component
configMapGenerator:
  - name: refgate-config
    namespace: refgate-system
    behavior: replace
    files: [config.yaml]
patches:
  - target: { kind: Deployment, name: refgate }
    patch: |
      - op: add
        path: /spec/template/spec/containers/0/volumeMounts/-
        value: { name: hub, mountPath: /etc/refgate/hub, readOnly: true }
      - op: add
        path: /spec/template/spec/volumes/-
        value:
          name: hub
          secret:
            secretName: refgate-hub
            items: [{ key: kubeconfig, path: kubeconfig }]
