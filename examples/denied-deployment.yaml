# Stock Kubernetes would let alice read the Secret `payroll` this way. refgate denies it.
apiVersion: apps/v1
kind: Deployment
metadata:
  name: snoop
  namespace: shop
spec:
  selector:
    matchLabels:
      app: snoop
  template:
    metadata:
      labels:
        app: snoop
    spec:
      containers:
        - name: app
          image: docker.io/library/nginx:1.29
          envFrom:
            - secretRef:
                name: payroll
