# Runs in DFW, so only that cell gets the ConfigMap and the Secret.
apiVersion: compute.datumapis.com/v1alpha
kind: Workload
metadata:
  name: web
  namespace: shop
spec:
  placements:
    - name: main
      cityCodes: [DFW]
      scaleSettings:
        minReplicas: 2
  template:
    spec:
      runtime:
        sandbox:
          containers:
            - name: app
              image: docker.io/library/nginx:1.29
              envFrom:
                - configMapRef:
                    name: settings
              volumeAttachments:
                - name: db
                  mountPath: /etc/db
      volumes:
        - name: db
          secret:
            secretName: db
