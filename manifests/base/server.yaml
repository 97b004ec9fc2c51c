# Written by `npm run generate`. Do not edit.
apiVersion: apps/v1
kind: Deployment
metadata:
  name: refgate
  namespace: refgate-system
  labels:
    app.kubernetes.io/name: refgate
spec:
  replicas: 2
  strategy:
    rollingUpdate:
      maxSurge: 1
      maxUnavailable: 0
  selector:
    matchLabels:
      app.kubernetes.io/name: refgate
  template:
    metadata:
      labels:
        app.kubernetes.io/name: refgate
    spec:
      serviceAccountName: refgate
      enableServiceLinks: false
      nodeSelector:
        kubernetes.io/os: linux
      securityContext:
        runAsNonRoot: true
        runAsUser: 1000
        runAsGroup: 1000
        seccompProfile:
          type: RuntimeDefault
      topologySpreadConstraints:
      - topologyKey: kubernetes.io/hostname
        maxSkew: 1
        whenUnsatisfiable: ScheduleAnyway
        labelSelector:
          matchLabels:
            app.kubernetes.io/name: refgate
      - topologyKey: topology.kubernetes.io/zone
        maxSkew: 1
        whenUnsatisfiable: ScheduleAnyway
        labelSelector:
          matchLabels:
            app.kubernetes.io/name: refgate
      containers:
      - name: refgate
        image: refgate:0.1.0
        args:
        - serve
        - --roles=webhook,project,cell
        - --metrics-bind-address=:8080
        env:
        - name: POD_NAME
          valueFrom:
            fieldRef:
              fieldPath: metadata.name
        ports:
        - name: webhook
          containerPort: 9443
        - name: metrics
          containerPort: 8080
        readinessProbe:
          httpGet:
            path: /readyz
            port: metrics
          periodSeconds: 2
          timeoutSeconds: 2
        livenessProbe:
          httpGet:
            path: /healthz
            port: metrics
          periodSeconds: 10
          timeoutSeconds: 5
        resources:
          requests:
            cpu: 100m
            memory: 192Mi
          limits:
            memory: 1Gi
        securityContext:
          allowPrivilegeEscalation: false
          readOnlyRootFilesystem: true
          capabilities:
            drop:
            - ALL
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: refgate
  namespace: refgate-system
spec:
  maxUnavailable: 1
  unhealthyPodEvictionPolicy: AlwaysAllow
  selector:
    matchLabels:
      app.kubernetes.io/name: refgate
---
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: refgate
  namespace: refgate-system
spec:
  podSelector:
    matchLabels:
      app.kubernetes.io/name: refgate
  policyTypes:
  - Ingress
