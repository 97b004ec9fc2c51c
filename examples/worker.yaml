# Admitted before its Secret exists. It starts in both cities once queue-secret.yaml is applied.
apiVersion: compute.datumapis.com/v1alpha
kind: Workload
metadata:
  name: worker
  namespace: shop
spec:
  placements:
    - name: main
      cityCodes: [DFW, IAD]
      scaleSettings:
        minReplicas: 1
  template:
    spec:
      runtime:
        sandbox:
          containers:
            - name: app
              image: docker.io/library/nginx:1.29
              env:
                - name: QUEUE_TOKEN
                  valueFrom:
                    secretKeyRef:
                      name: queue
                      key: token
