# What worker.yaml waits for.
apiVersion: v1
kind: Secret
metadata:
  name: queue
  namespace: shop
stringData:
  token: example-only
