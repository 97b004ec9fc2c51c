# Six members in two cities. Each has a sidecar that finds the others in /etc/refgate/roster.json.
apiVersion: compute.datumapis.com/v1alpha
kind: Workload
metadata:
  name: store
  annotations:
    refgate.dev/roster: "true"
spec:
  placements:
    - name: main
      cityCodes: [DFW, IAD]
      scaleSettings:
        minReplicas: 3
  template:
    spec:
      runtime:
        sandbox:
          containers:
            - name: app
              image: docker.io/library/busybox:1.37
              command: [sh, -c, "while sleep 10; do wget -qO- http://127.0.0.1:8081/; done"]
            - name: peers
              image: docker.io/library/node:24-alpine
              command: [node, /sidecar/peers.mjs]
              env:
                - name: POD_NAME
                  valueFrom:
                    fieldRef:
                      fieldPath: metadata.name
                - name: POD_IP
                  valueFrom:
                    fieldRef:
                      fieldPath: status.podIP
              volumeAttachments:
                - name: sidecar
                  mountPath: /sidecar
      volumes:
        - name: sidecar
          configMap:
            name: peers-sidecar
