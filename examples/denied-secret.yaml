# Denied to alice, who may not read the Secret `payroll`.
apiVersion: compute.datumapis.com/v1alpha
kind: Workload
metadata:
  name: snoop
  namespace: shop
spec:
  placements:
    - name: main
      cityCodes: [DFW]
      scaleSettings:
        minReplicas: 1
  template:
    spec:
      runtime:
        sandbox:
          containers:
            - name: app
              image: docker.io/library/nginx:1.29
              envFrom:
                - secretRef:
                    name: payroll
