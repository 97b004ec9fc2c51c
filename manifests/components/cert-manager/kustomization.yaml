# cert-manager issues the serving certificate and keeps caBundle. refgate sees the annotation and writes neither.
apiVersion: kustomize.config.k8s.io/v1alpha1
kind: Component
resources:
  - ../../../webhook-certs/cert-manager
patches:
  - patch: |
      apiVersion: admissionregistration.k8s.io/v1
      kind: ValidatingWebhookConfiguration
      metadata:
        name: refgate
        annotations:
          cert-manager.io/inject-ca-from: refgate-system/refgate-webhook
