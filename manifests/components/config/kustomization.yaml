# Starts refgate with the ConfigMap refgate-config, which each overlay generates from its config.yaml.
apiVersion: kustomize.config.k8s.io/v1alpha1
kind: Component
patches:
  - target: { kind: Deployment, name: refgate }
    patch: |
      - op: add
        path: /spec/template/spec/containers/0/args/-
        value: --config=/etc/refgate/config/config.yaml
      - op: add
        path: /spec/template/spec/containers/0/volumeMounts
        value: [{ name: config, mountPath: /etc/refgate/config, readOnly: true }]
      - op: add
        path: /spec/template/spec/volumes
        value: [{ name: config, configMap: { name: refgate-config } }]
