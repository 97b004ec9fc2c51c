# Denied to everyone: the item would be written outside its volume.
apiVersion: compute.datumapis.com/v1alpha
kind: Workload
metadata:
  name: escape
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
              volumeAttachments:
                - name: settings
                  mountPath: /etc/app
      volumes:
        - name: settings
          configMap:
            name: settings
            items:
              - key: GREETING
                path: ../greeting
