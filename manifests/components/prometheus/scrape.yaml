apiVersion: v1
kind: Service
metadata:
  name: refgate-metrics
  namespace: refgate-system
  labels:
    app.kubernetes.io/name: refgate
spec:
  clusterIP: None
  selector:
    app.kubernetes.io/name: refgate
  ports:
    - name: metrics
      port: 8080
      targetPort: metrics
---
apiVersion: monitoring.coreos.com/v1
kind: ServiceMonitor
metadata:
  name: refgate
  namespace: refgate-system
spec:
  jobLabel: app.kubernetes.io/name
  selector:
    matchLabels:
      app.kubernetes.io/name: refgate
  endpoints:
    - port: metrics
      interval: 30s
      # Keeps the gate's `namespace` label, which names the workload's namespace.
      honorLabels: true
---
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: refgate-metrics
  namespace: refgate-system
spec:
  podSelector:
    matchLabels:
      app.kubernetes.io/name: refgate
  policyTypes: [Ingress]
  ingress:
    - from:
        - namespaceSelector: {}
          podSelector:
            matchLabels:
              app.kubernetes.io/name: prometheus
      ports:
        - port: metrics
