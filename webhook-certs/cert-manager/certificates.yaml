# A lasting CA signs the serving certificate, so that renewing that one leaves caBundle as it is.
apiVersion: cert-manager.io/v1
kind: Issuer
metadata:
  name: refgate-root
spec:
  selfSigned: {}
---
apiVersion: cert-manager.io/v1
kind: Certificate
metadata:
  name: refgate-ca
spec:
  isCA: true
  commonName: refgate cert-manager CA
  secretName: refgate-ca
  duration: 87600h
  privateKey:
    algorithm: ECDSA
    rotationPolicy: Never
  issuerRef:
    name: refgate-root
---
apiVersion: cert-manager.io/v1
kind: Issuer
metadata:
  name: refgate-ca
spec:
  ca:
    secretName: refgate-ca
---
apiVersion: cert-manager.io/v1
kind: Certificate
metadata:
  name: refgate-webhook
spec:
  secretName: refgate-webhook-certificate
  dnsNames:
    - refgate.refgate-system.svc
    - refgate.refgate-system.svc.cluster.local
  privateKey:
    algorithm: ECDSA
    rotationPolicy: Always
  issuerRef:
    name: refgate-ca
