# Written by `npm run generate`. Do not edit.
apiVersion: v1
kind: Service
metadata:
  name: refgate
  namespace: refgate-system
spec:
  selector:
    app.kubernetes.io/name: refgate
  ports:
  - name: webhook
    port: 443
    targetPort: webhook
---
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: refgate-webhook
  namespace: refgate-system
spec:
  podSelector:
    matchLabels:
      app.kubernetes.io/name: refgate
  policyTypes:
  - Ingress
  ingress:
  - ports:
    - port: webhook
      protocol: TCP
