# Written by `npm run generate`. Do not edit.
apiVersion: v1
kind: Namespace
metadata:
  name: refgate-system
  labels:
    pod-security.kubernetes.io/enforce: restricted
