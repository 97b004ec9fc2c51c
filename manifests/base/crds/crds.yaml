# Written by `npm run generate`. Do not edit.
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: workloads.compute.datumapis.com
spec:
  group: compute.datumapis.com
  scope: Namespaced
  names:
    kind: Workload
    plural: workloads
    singular: workload
  versions:
  - name: v1alpha
    served: true
    storage: true
    subresources:
      status: {}
    additionalPrinterColumns:
    - name: Desired
      type: integer
      jsonPath: .status.desiredReplicas
    - name: Ready
      type: integer
      jsonPath: .status.readyReplicas
    - name: Up-to-date
      type: integer
      jsonPath: .status.updatedReplicas
    - name: Available
      type: string
      jsonPath: .status.conditions[?(@.type=="Available")].status
    - name: Reason
      type: string
      jsonPath: .status.conditions[?(@.type=="Available")].reason
    - name: Age
      type: date
      jsonPath: .metadata.creationTimestamp
    schema:
      openAPIV3Schema:
        type: object
        required:
        - metadata
        - spec
        properties:
          apiVersion:
            type: string
          kind:
            type: string
          metadata:
            type: object
          spec:
            type: object
            required:
            - template
            - placements
            properties:
              template:
                type: object
                required:
                - spec
                properties:
                  metadata:
                    type: object
                    properties:
                      labels:
                        type: object
                        additionalProperties:
                          type: string
                      annotations:
                        type: object
                        additionalProperties:
                          type: string
                  spec:
                    type: object
                    required:
                    - runtime
                    properties:
                      runtime:
                        type: object
                        properties:
                          resources:
                            type: object
                            required:
                            - instanceType
                            properties:
                              instanceType:
                                type: string
                              requests:
                                type: object
                                additionalProperties:
                                  anyOf:
                                  - type: integer
                                  - type: string
                                  x-kubernetes-int-or-string: true
                          sandbox:
                            type: object
                            required:
                            - containers
                            properties:
                              imagePullSecrets:
                                type: array
                                items:
                                  type: object
                                  required:
                                  - name
                                  properties:
                                    name:
                                      type: string
                              containers:
                                type: array
                                items:
                                  type: object
                                  required:
                                  - name
                                  - image
                                  properties:
                                    name:
                                      type: string
                                    image:
                                      type: string
                                    command:
                                      type: array
                                      items:
                                        type: string
                                    args:
                                      type: array
                                      items:
                                        type: string
                                    resources:
                                      type: object
                                      properties:
                                        limits:
                                          type: object
                                          additionalProperties:
                                            anyOf:
                                            - type: integer
                                            - type: string
                                            x-kubernetes-int-or-string: true
                                        requests:
                                          type: object
                                          additionalProperties:
                                            anyOf:
                                            - type: integer
                                            - type: string
                                            x-kubernetes-int-or-string: true
                                    env:
                                      type: array
                                      items:
                                        type: object
                                        required:
                                        - name
                                        properties:
                                          name:
                                            type: string
                                          value:
                                            type: string
                                          valueFrom:
                                            type: object
                                            properties:
                                              configMapKeyRef:
                                                type: object
                                                required:
                                                - key
                                                properties:
                                                  name:
                                                    type: string
                                                  key:
                                                    type: string
                                                  optional:
                                                    type: boolean
                                              secretKeyRef:
                                                type: object
                                                required:
                                                - key
                                                properties:
                                                  name:
                                                    type: string
                                                  key:
                                                    type: string
                                                  optional:
                                                    type: boolean
                                              fieldRef:
                                                type: object
                                                required:
                                                - fieldPath
                                                properties:
                                                  apiVersion:
                                                    type: string
                                                  fieldPath:
                                                    type: string
                                              resourceFieldRef:
                                                type: object
                                                required:
                                                - resource
                                                properties:
                                                  containerName:
                                                    type: string
                                                  resource:
                                                    type: string
                                                  divisor:
                                                    anyOf:
                                                    - type: integer
                                                    - type: string
                                                    x-kubernetes-int-or-string: true
                                    envFrom:
                                      type: array
                                      items:
                                        type: object
                                        properties:
                                          prefix:
                                            type: string
                                          configMapRef:
                                            type: object
                                            required:
                                            - name
                                            properties:
                                              name:
                                                type: string
                                              optional:
                                                type: boolean
                                          secretRef:
                                            type: object
                                            required:
                                            - name
                                            properties:
                                              name:
                                                type: string
                                              optional:
                                                type: boolean
                                    volumeAttachments:
                                      type: array
                                      items:
                                        type: object
                                        required:
                                        - name
                                        properties:
                                          name:
                                            type: string
                                          mountPath:
                                            type: string
                                    ports:
                                      type: array
                                      items:
                                        type: object
                                        required:
                                        - name
                                        - port
                                        properties:
                                          name:
                                            type: string
                                          port:
                                            type: integer
                                            format: int32
                                          protocol:
                                            type: string
                                            enum:
                                            - TCP
                                            - UDP
                                            - SCTP
                          virtualMachine:
                            type: object
                            required:
                            - volumeAttachments
                            properties:
                              volumeAttachments:
                                type: array
                                items:
                                  type: object
                                  required:
                                  - name
                                  properties:
                                    name:
                                      type: string
                                    mountPath:
                                      type: string
                              ports:
                                type: array
                                items:
                                  type: object
                                  required:
                                  - name
                                  - port
                                  properties:
                                    name:
                                      type: string
                                    port:
                                      type: integer
                                      format: int32
                                    protocol:
                                      type: string
                                      enum:
                                      - TCP
                                      - UDP
                                      - SCTP
                      networkInterfaces:
                        type: array
                        items:
                          type: object
                          required:
                          - network
                          properties:
                            network:
                              type: object
                              required:
                              - name
                              properties:
                                name:
                                  type: string
                                namespace:
                                  type: string
                            networkPolicy:
                              type: object
                              properties:
                                ingress:
                                  type: array
                                  items:
                                    type: object
                                    properties:
                                      ports:
                                        type: array
                                        items:
                                          type: object
                                          properties:
                                            protocol:
                                              type: string
                                              enum:
                                              - TCP
                                              - UDP
                                              - SCTP
                                            port:
                                              anyOf:
                                              - type: integer
                                              - type: string
                                              x-kubernetes-int-or-string: true
                                            endPort:
                                              type: integer
                                              format: int32
                                      from:
                                        type: array
                                        items:
                                          type: object
                                          properties:
                                            ipBlock:
                                              type: object
                                              required:
                                              - cidr
                                              properties:
                                                cidr:
                                                  type: string
                                                except:
                                                  type: array
                                                  items:
                                                    type: string
                      volumes:
                        type: array
                        items:
                          type: object
                          required:
                          - name
                          properties:
                            name:
                              type: string
                            configMap:
                              type: object
                              properties:
                                name:
                                  type: string
                                items:
                                  type: array
                                  items:
                                    type: object
                                    required:
                                    - key
                                    - path
                                    properties:
                                      key:
                                        type: string
                                      path:
                                        type: string
                                      mode:
                                        type: integer
                                        format: int32
                                defaultMode:
                                  type: integer
                                  format: int32
                                optional:
                                  type: boolean
                            secret:
                              type: object
                              properties:
                                secretName:
                                  type: string
                                items:
                                  type: array
                                  items:
                                    type: object
                                    required:
                                    - key
                                    - path
                                    properties:
                                      key:
                                        type: string
                                      path:
                                        type: string
                                      mode:
                                        type: integer
                                        format: int32
                                defaultMode:
                                  type: integer
                                  format: int32
                                optional:
                                  type: boolean
                            disk:
                              type: object
                              required:
                              - template
                              properties:
                                deviceName:
                                  type: string
                                template:
                                  type: object
                                  required:
                                  - spec
                                  properties:
                                    spec:
                                      type: object
                                      properties:
                                        type:
                                          type: string
                                          default: pd-standard
                                        resources:
                                          type: object
                                          properties:
                                            requests:
                                              type: object
                                              additionalProperties:
                                                anyOf:
                                                - type: integer
                                                - type: string
                                                x-kubernetes-int-or-string: true
                                        populator:
                                          type: object
                                          properties:
                                            image:
                                              type: object
                                              required:
                                              - name
                                              properties:
                                                name:
                                                  type: string
                                            filesystem:
                                              type: object
                                              required:
                                              - type
                                              properties:
                                                type:
                                                  type: string
                      location:
                        type: object
                        properties:
                          name:
                            type: string
                          namespace:
                            type: string
                      controller:
                        type: object
                        required:
                        - templateHash
                        properties:
                          templateHash:
                            type: string
                          schedulingGates:
                            type: array
                            items:
                              type: object
                              required:
                              - name
                              properties:
                                name:
                                  type: string
                description: What each instance runs. A change rolls the instances.
              placements:
                type: array
                items:
                  type: object
                  required:
                  - name
                  - cityCodes
                  - scaleSettings
                  properties:
                    name:
                      type: string
                    cityCodes:
                      type: array
                      items:
                        type: string
                    scaleSettings:
                      type: object
                      required:
                      - minReplicas
                      properties:
                        minReplicas:
                          type: integer
                          format: int32
                        maxReplicas:
                          type: integer
                          format: int32
                        instanceManagementPolicy:
                          type: string
                          enum:
                          - OrderedReady
                          default: OrderedReady
                        metrics:
                          type: array
                          items:
                            type: object
                            properties:
                              resource:
                                type: object
                                required:
                                - name
                                - target
                                properties:
                                  name:
                                    type: string
                                  target:
                                    type: object
                                    properties:
                                      value:
                                        anyOf:
                                        - type: integer
                                        - type: string
                                        x-kubernetes-int-or-string: true
                                      averageValue:
                                        anyOf:
                                        - type: integer
                                        - type: string
                                        x-kubernetes-int-or-string: true
                                      averageUtilization:
                                        type: integer
                                        format: int32
                      description: How many instances run in each cell.
          status:
            type: object
            properties:
              conditions:
                type: array
                items:
                  type: object
                  required:
                  - type
                  - status
                  - reason
                  - message
                  - lastTransitionTime
                  properties:
                    type:
                      type: string
                    status:
                      type: string
                      enum:
                      - 'True'
                      - 'False'
                      - Unknown
                    reason:
                      type: string
                    message:
                      type: string
                    observedGeneration:
                      type: integer
                    lastTransitionTime:
                      type: string
                      format: date-time
                x-kubernetes-list-type: map
                x-kubernetes-list-map-keys:
                - type
              observedGeneration:
                type: integer
              deployments:
                type: integer
              desiredReplicas:
                type: integer
                description: Instances that should exist.
              replicas:
                type: integer
                description: Instances that exist.
              currentReplicas:
                type: integer
                description: Instances that have passed the gate.
              readyReplicas:
                type: integer
                description: Instances that are ready.
              updatedReplicas:
                type: integer
                description: Instances of the latest revision that have passed the gate.
              blockedReplicas:
                type: integer
                description: Instances held at the gate for their data.
              placements:
                type: array
                items:
                  type: object
                  required:
                  - name
                  properties:
                    name:
                      type: string
                    conditions:
                      type: array
                      items:
                        type: object
                        required:
                        - type
                        - status
                        - reason
                        - message
                        - lastTransitionTime
                        properties:
                          type:
                            type: string
                          status:
                            type: string
                            enum:
                            - 'True'
                            - 'False'
                            - Unknown
                          reason:
                            type: string
                          message:
                            type: string
                          observedGeneration:
                            type: integer
                          lastTransitionTime:
                            type: string
                            format: date-time
                      x-kubernetes-list-type: map
                      x-kubernetes-list-map-keys:
                      - type
                    desiredReplicas:
                      type: integer
                      description: Instances that should exist.
                    replicas:
                      type: integer
                      description: Instances that exist.
                    currentReplicas:
                      type: integer
                      description: Instances that have passed the gate.
                    readyReplicas:
                      type: integer
                      description: Instances that are ready.
                    updatedReplicas:
                      type: integer
                      description: Instances of the latest revision that have passed the gate.
                    blockedReplicas:
                      type: integer
                      description: Instances held at the gate for their data.
        description: A template and the cities where it runs.
---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: workloaddeployments.compute.datumapis.com
spec:
  group: compute.datumapis.com
  scope: Namespaced
  names:
    kind: WorkloadDeployment
    plural: workloaddeployments
    singular: workloaddeployment
    shortNames:
    - wd
  versions:
  - name: v1alpha
    served: true
    storage: true
    subresources:
      status: {}
    additionalPrinterColumns:
    - name: City
      type: string
      jsonPath: .spec.cityCode
    - name: Desired
      type: integer
      jsonPath: .status.desiredReplicas
    - name: Ready
      type: integer
      jsonPath: .status.readyReplicas
    - name: Up-to-date
      type: integer
      jsonPath: .status.updatedReplicas
    - name: Available
      type: string
      jsonPath: .status.conditions[?(@.type=="Available")].status
    - name: Reason
      type: string
      jsonPath: .status.conditions[?(@.type=="Available")].reason
    - name: Age
      type: date
      jsonPath: .metadata.creationTimestamp
    schema:
      openAPIV3Schema:
        type: object
        required:
        - metadata
        - spec
        properties:
          apiVersion:
            type: string
          kind:
            type: string
          metadata:
            type: object
          spec:
            type: object
            required:
            - workloadRef
            - placementName
            - cityCode
            - template
            - scaleSettings
            properties:
              workloadRef:
                type: object
                required:
                - name
                - uid
                properties:
                  name:
                    type: string
                  uid:
                    type: string
              placementName:
                type: string
              cityCode:
                type: string
              template:
                type: object
                required:
                - spec
                properties:
                  metadata:
                    type: object
                    properties:
                      labels:
                        type: object
                        additionalProperties:
                          type: string
                      annotations:
                        type: object
                        additionalProperties:
                          type: string
                  spec:
                    type: object
                    required:
                    - runtime
                    properties:
                      runtime:
                        type: object
                        properties:
                          resources:
                            type: object
                            required:
                            - instanceType
                            properties:
                              instanceType:
                                type: string
                              requests:
                                type: object
                                additionalProperties:
                                  anyOf:
                                  - type: integer
                                  - type: string
                                  x-kubernetes-int-or-string: true
                          sandbox:
                            type: object
                            required:
                            - containers
                            properties:
                              imagePullSecrets:
                                type: array
                                items:
                                  type: object
                                  required:
                                  - name
                                  properties:
                                    name:
                                      type: string
                              containers:
                                type: array
                                items:
                                  type: object
                                  required:
                                  - name
                                  - image
                                  properties:
                                    name:
                                      type: string
                                    image:
                                      type: string
                                    command:
                                      type: array
                                      items:
                                        type: string
                                    args:
                                      type: array
                                      items:
                                        type: string
                                    resources:
                                      type: object
                                      properties:
                                        limits:
                                          type: object
                                          additionalProperties:
                                            anyOf:
                                            - type: integer
                                            - type: string
                                            x-kubernetes-int-or-string: true
                                        requests:
                                          type: object
                                          additionalProperties:
                                            anyOf:
                                            - type: integer
                                            - type: string
                                            x-kubernetes-int-or-string: true
                                    env:
                                      type: array
                                      items:
                                        type: object
                                        required:
                                        - name
                                        properties:
                                          name:
                                            type: string
                                          value:
                                            type: string
                                          valueFrom:
                                            type: object
                                            properties:
                                              configMapKeyRef:
                                                type: object
                                                required:
                                                - key
                                                properties:
                                                  name:
                                                    type: string
                                                  key:
                                                    type: string
                                                  optional:
                                                    type: boolean
                                              secretKeyRef:
                                                type: object
                                                required:
                                                - key
                                                properties:
                                                  name:
                                                    type: string
                                                  key:
                                                    type: string
                                                  optional:
                                                    type: boolean
                                              fieldRef:
                                                type: object
                                                required:
                                                - fieldPath
                                                properties:
                                                  apiVersion:
                                                    type: string
                                                  fieldPath:
                                                    type: string
                                              resourceFieldRef:
                                                type: object
                                                required:
                                                - resource
                                                properties:
                                                  containerName:
                                                    type: string
                                                  resource:
                                                    type: string
                                                  divisor:
                                                    anyOf:
                                                    - type: integer
                                                    - type: string
                                                    x-kubernetes-int-or-string: true
                                    envFrom:
                                      type: array
                                      items:
                                        type: object
                                        properties:
                                          prefix:
                                            type: string
                                          configMapRef:
                                            type: object
                                            required:
                                            - name
                                            properties:
                                              name:
                                                type: string
                                              optional:
                                                type: boolean
                                          secretRef:
                                            type: object
                                            required:
                                            - name
                                            properties:
                                              name:
                                                type: string
                                              optional:
                                                type: boolean
                                    volumeAttachments:
                                      type: array
                                      items:
                                        type: object
                                        required:
                                        - name
                                        properties:
                                          name:
                                            type: string
                                          mountPath:
                                            type: string
                                    ports:
                                      type: array
                                      items:
                                        type: object
                                        required:
                                        - name
                                        - port
                                        properties:
                                          name:
                                            type: string
                                          port:
                                            type: integer
                                            format: int32
                                          protocol:
                                            type: string
                                            enum:
                                            - TCP
                                            - UDP
                                            - SCTP
                          virtualMachine:
                            type: object
                            required:
                            - volumeAttachments
                            properties:
                              volumeAttachments:
                                type: array
                                items:
                                  type: object
                                  required:
                                  - name
                                  properties:
                                    name:
                                      type: string
                                    mountPath:
                                      type: string
                              ports:
                                type: array
                                items:
                                  type: object
                                  required:
                                  - name
                                  - port
                                  properties:
                                    name:
                                      type: string
                                    port:
                                      type: integer
                                      format: int32
                                    protocol:
                                      type: string
                                      enum:
                                      - TCP
                                      - UDP
                                      - SCTP
                      networkInterfaces:
                        type: array
                        items:
                          type: object
                          required:
                          - network
                          properties:
                            network:
                              type: object
                              required:
                              - name
                              properties:
                                name:
                                  type: string
                                namespace:
                                  type: string
                            networkPolicy:
                              type: object
                              properties:
                                ingress:
                                  type: array
                                  items:
                                    type: object
                                    properties:
                                      ports:
                                        type: array
                                        items:
                                          type: object
                                          properties:
                                            protocol:
                                              type: string
                                              enum:
                                              - TCP
                                              - UDP
                                              - SCTP
                                            port:
                                              anyOf:
                                              - type: integer
                                              - type: string
                                              x-kubernetes-int-or-string: true
                                            endPort:
                                              type: integer
                                              format: int32
                                      from:
                                        type: array
                                        items:
                                          type: object
                                          properties:
                                            ipBlock:
                                              type: object
                                              required:
                                              - cidr
                                              properties:
                                                cidr:
                                                  type: string
                                                except:
                                                  type: array
                                                  items:
                                                    type: string
                      volumes:
                        type: array
                        items:
                          type: object
                          required:
                          - name
                          properties:
                            name:
                              type: string
                            configMap:
                              type: object
                              properties:
                                name:
                                  type: string
                                items:
                                  type: array
                                  items:
                                    type: object
                                    required:
                                    - key
                                    - path
                                    properties:
                                      key:
                                        type: string
                                      path:
                                        type: string
                                      mode:
                                        type: integer
                                        format: int32
                                defaultMode:
                                  type: integer
                                  format: int32
                                optional:
                                  type: boolean
                            secret:
                              type: object
                              properties:
                                secretName:
                                  type: string
                                items:
                                  type: array
                                  items:
                                    type: object
                                    required:
                                    - key
                                    - path
                                    properties:
                                      key:
                                        type: string
                                      path:
                                        type: string
                                      mode:
                                        type: integer
                                        format: int32
                                defaultMode:
                                  type: integer
                                  format: int32
                                optional:
                                  type: boolean
                            disk:
                              type: object
                              required:
                              - template
                              properties:
                                deviceName:
                                  type: string
                                template:
                                  type: object
                                  required:
                                  - spec
                                  properties:
                                    spec:
                                      type: object
                                      properties:
                                        type:
                                          type: string
                                          default: pd-standard
                                        resources:
                                          type: object
                                          properties:
                                            requests:
                                              type: object
                                              additionalProperties:
                                                anyOf:
                                                - type: integer
                                                - type: string
                                                x-kubernetes-int-or-string: true
                                        populator:
                                          type: object
                                          properties:
                                            image:
                                              type: object
                                              required:
                                              - name
                                              properties:
                                                name:
                                                  type: string
                                            filesystem:
                                              type: object
                                              required:
                                              - type
                                              properties:
                                                type:
                                                  type: string
                      location:
                        type: object
                        properties:
                          name:
                            type: string
                          namespace:
                            type: string
                      controller:
                        type: object
                        required:
                        - templateHash
                        properties:
                          templateHash:
                            type: string
                          schedulingGates:
                            type: array
                            items:
                              type: object
                              required:
                              - name
                              properties:
                                name:
                                  type: string
                description: What each instance runs. A change rolls the instances.
              scaleSettings:
                type: object
                required:
                - minReplicas
                properties:
                  minReplicas:
                    type: integer
                    format: int32
                  maxReplicas:
                    type: integer
                    format: int32
                  instanceManagementPolicy:
                    type: string
                    enum:
                    - OrderedReady
                    default: OrderedReady
                  metrics:
                    type: array
                    items:
                      type: object
                      properties:
                        resource:
                          type: object
                          required:
                          - name
                          - target
                          properties:
                            name:
                              type: string
                            target:
                              type: object
                              properties:
                                value:
                                  anyOf:
                                  - type: integer
                                  - type: string
                                  x-kubernetes-int-or-string: true
                                averageValue:
                                  anyOf:
                                  - type: integer
                                  - type: string
                                  x-kubernetes-int-or-string: true
                                averageUtilization:
                                  type: integer
                                  format: int32
                description: How many instances run in each cell.
          status:
            type: object
            properties:
              conditions:
                type: array
                items:
                  type: object
                  required:
                  - type
                  - status
                  - reason
                  - message
                  - lastTransitionTime
                  properties:
                    type:
                      type: string
                    status:
                      type: string
                      enum:
                      - 'True'
                      - 'False'
                      - Unknown
                    reason:
                      type: string
                    message:
                      type: string
                    observedGeneration:
                      type: integer
                    lastTransitionTime:
                      type: string
                      format: date-time
                x-kubernetes-list-type: map
                x-kubernetes-list-map-keys:
                - type
              observedGeneration:
                type: integer
              location:
                type: object
                properties:
                  name:
                    type: string
                  namespace:
                    type: string
              desiredReplicas:
                type: integer
                description: Instances that should exist.
              replicas:
                type: integer
                description: Instances that exist.
              currentReplicas:
                type: integer
                description: Instances that have passed the gate.
              readyReplicas:
                type: integer
                description: Instances that are ready.
              updatedReplicas:
                type: integer
                description: Instances of the latest revision that have passed the gate.
              blockedReplicas:
                type: integer
                description: Instances held at the gate for their data.
              sources:
                type: array
                items:
                  type: object
                  required:
                  - kind
                  - name
                  - optional
                  properties:
                    kind:
                      type: string
                      enum:
                      - ConfigMap
                      - Secret
                    name:
                      type: string
                    optional:
                      type: boolean
                      description: An optional source with a blocker is skipped.
                    blocker:
                      type: object
                      required:
                      - reason
                      - message
                      properties:
                        reason:
                          type: string
                        message:
                          type: string
                description: How each reference resolved.
              cells:
                type: array
                items:
                  type: object
                  required:
                  - name
                  - live
                  properties:
                    name:
                      type: string
                    live:
                      type: boolean
                      description: False while the cell is unreachable or silent. Its report is then the last one heard.
                    missing:
                      type: array
                      items:
                        type: string
                    blocker:
                      type: object
                      required:
                      - reason
                      - message
                      properties:
                        reason:
                          type: string
                        message:
                          type: string
                    report:
                      type: object
                      required:
                      - revision
                      - instances
                      - inUse
                      properties:
                        revision:
                          type: string
                          description: The revision that `updatedReplicas` and `inUse` are about.
                        desiredReplicas:
                          type: integer
                          description: Instances that should exist.
                        replicas:
                          type: integer
                          description: Instances that exist.
                        currentReplicas:
                          type: integer
                          description: Instances that have passed the gate.
                        readyReplicas:
                          type: integer
                          description: Instances that are ready.
                        updatedReplicas:
                          type: integer
                          description: Instances of the latest revision that have passed the gate.
                        blockedReplicas:
                          type: integer
                          description: Instances held at the gate for their data.
                        instances:
                          type: array
                          items:
                            type: object
                            required:
                            - name
                            - ready
                            - updated
                            properties:
                              name:
                                type: string
                              ready:
                                type: boolean
                              updated:
                                type: boolean
                              address:
                                type: string
                              blocker:
                                type: object
                                required:
                                - reason
                                - message
                                properties:
                                  reason:
                                    type: string
                                  message:
                                    type: string
                        inUse:
                          type: array
                          items:
                            type: string
                          description: The sources that instances of other revisions still use.
                        blocker:
                          type: object
                          required:
                          - reason
                          - message
                          properties:
                            reason:
                              type: string
                            message:
                              type: string
                      description: What one cell runs. Written by that cell.
                description: Each placed cell, with the companions that it lacks.
              report:
                type: object
                required:
                - revision
                - instances
                - inUse
                properties:
                  revision:
                    type: string
                    description: The revision that `updatedReplicas` and `inUse` are about.
                  desiredReplicas:
                    type: integer
                    description: Instances that should exist.
                  replicas:
                    type: integer
                    description: Instances that exist.
                  currentReplicas:
                    type: integer
                    description: Instances that have passed the gate.
                  readyReplicas:
                    type: integer
                    description: Instances that are ready.
                  updatedReplicas:
                    type: integer
                    description: Instances of the latest revision that have passed the gate.
                  blockedReplicas:
                    type: integer
                    description: Instances held at the gate for their data.
                  instances:
                    type: array
                    items:
                      type: object
                      required:
                      - name
                      - ready
                      - updated
                      properties:
                        name:
                          type: string
                        ready:
                          type: boolean
                        updated:
                          type: boolean
                        address:
                          type: string
                        blocker:
                          type: object
                          required:
                          - reason
                          - message
                          properties:
                            reason:
                              type: string
                            message:
                              type: string
                  inUse:
                    type: array
                    items:
                      type: string
                    description: The sources that instances of other revisions still use.
                  blocker:
                    type: object
                    required:
                    - reason
                    - message
                    properties:
                      reason:
                        type: string
                      message:
                        type: string
                description: What one cell runs. Written by that cell.
        description: One placement of a Workload in one city.
---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: instances.compute.datumapis.com
spec:
  group: compute.datumapis.com
  scope: Namespaced
  names:
    kind: Instance
    plural: instances
    singular: instance
  versions:
  - name: v1alpha
    served: true
    storage: true
    subresources:
      status: {}
    additionalPrinterColumns:
    - name: Ready
      type: string
      jsonPath: .status.conditions[?(@.type=="Ready")].status
    - name: Data
      type: string
      jsonPath: .status.conditions[?(@.type=="ReferencedDataReady")].reason
    - name: Age
      type: date
      jsonPath: .metadata.creationTimestamp
    schema:
      openAPIV3Schema:
        type: object
        required:
        - metadata
        - spec
        properties:
          apiVersion:
            type: string
          kind:
            type: string
          metadata:
            type: object
          spec:
            type: object
            required:
            - runtime
            properties:
              runtime:
                type: object
                properties:
                  resources:
                    type: object
                    required:
                    - instanceType
                    properties:
                      instanceType:
                        type: string
                      requests:
                        type: object
                        additionalProperties:
                          anyOf:
                          - type: integer
                          - type: string
                          x-kubernetes-int-or-string: true
                  sandbox:
                    type: object
                    required:
                    - containers
                    properties:
                      imagePullSecrets:
                        type: array
                        items:
                          type: object
                          required:
                          - name
                          properties:
                            name:
                              type: string
                      containers:
                        type: array
                        items:
                          type: object
                          required:
                          - name
                          - image
                          properties:
                            name:
                              type: string
                            image:
                              type: string
                            command:
                              type: array
                              items:
                                type: string
                            args:
                              type: array
                              items:
                                type: string
                            resources:
                              type: object
                              properties:
                                limits:
                                  type: object
                                  additionalProperties:
                                    anyOf:
                                    - type: integer
                                    - type: string
                                    x-kubernetes-int-or-string: true
                                requests:
                                  type: object
                                  additionalProperties:
                                    anyOf:
                                    - type: integer
                                    - type: string
                                    x-kubernetes-int-or-string: true
                            env:
                              type: array
                              items:
                                type: object
                                required:
                                - name
                                properties:
                                  name:
                                    type: string
                                  value:
                                    type: string
                                  valueFrom:
                                    type: object
                                    properties:
                                      configMapKeyRef:
                                        type: object
                                        required:
                                        - key
                                        properties:
                                          name:
                                            type: string
                                          key:
                                            type: string
                                          optional:
                                            type: boolean
                                      secretKeyRef:
                                        type: object
                                        required:
                                        - key
                                        properties:
                                          name:
                                            type: string
                                          key:
                                            type: string
                                          optional:
                                            type: boolean
                                      fieldRef:
                                        type: object
                                        required:
                                        - fieldPath
                                        properties:
                                          apiVersion:
                                            type: string
                                          fieldPath:
                                            type: string
                                      resourceFieldRef:
                                        type: object
                                        required:
                                        - resource
                                        properties:
                                          containerName:
                                            type: string
                                          resource:
                                            type: string
                                          divisor:
                                            anyOf:
                                            - type: integer
                                            - type: string
                                            x-kubernetes-int-or-string: true
                            envFrom:
                              type: array
                              items:
                                type: object
                                properties:
                                  prefix:
                                    type: string
                                  configMapRef:
                                    type: object
                                    required:
                                    - name
                                    properties:
                                      name:
                                        type: string
                                      optional:
                                        type: boolean
                                  secretRef:
                                    type: object
                                    required:
                                    - name
                                    properties:
                                      name:
                                        type: string
                                      optional:
                                        type: boolean
                            volumeAttachments:
                              type: array
                              items:
                                type: object
                                required:
                                - name
                                properties:
                                  name:
                                    type: string
                                  mountPath:
                                    type: string
                            ports:
                              type: array
                              items:
                                type: object
                                required:
                                - name
                                - port
                                properties:
                                  name:
                                    type: string
                                  port:
                                    type: integer
                                    format: int32
                                  protocol:
                                    type: string
                                    enum:
                                    - TCP
                                    - UDP
                                    - SCTP
                  virtualMachine:
                    type: object
                    required:
                    - volumeAttachments
                    properties:
                      volumeAttachments:
                        type: array
                        items:
                          type: object
                          required:
                          - name
                          properties:
                            name:
                              type: string
                            mountPath:
                              type: string
                      ports:
                        type: array
                        items:
                          type: object
                          required:
                          - name
                          - port
                          properties:
                            name:
                              type: string
                            port:
                              type: integer
                              format: int32
                            protocol:
                              type: string
                              enum:
                              - TCP
                              - UDP
                              - SCTP
              networkInterfaces:
                type: array
                items:
                  type: object
                  required:
                  - network
                  properties:
                    network:
                      type: object
                      required:
                      - name
                      properties:
                        name:
                          type: string
                        namespace:
                          type: string
                    networkPolicy:
                      type: object
                      properties:
                        ingress:
                          type: array
                          items:
                            type: object
                            properties:
                              ports:
                                type: array
                                items:
                                  type: object
                                  properties:
                                    protocol:
                                      type: string
                                      enum:
                                      - TCP
                                      - UDP
                                      - SCTP
                                    port:
                                      anyOf:
                                      - type: integer
                                      - type: string
                                      x-kubernetes-int-or-string: true
                                    endPort:
                                      type: integer
                                      format: int32
                              from:
                                type: array
                                items:
                                  type: object
                                  properties:
                                    ipBlock:
                                      type: object
                                      required:
                                      - cidr
                                      properties:
                                        cidr:
                                          type: string
                                        except:
                                          type: array
                                          items:
                                            type: string
              volumes:
                type: array
                items:
                  type: object
                  required:
                  - name
                  properties:
                    name:
                      type: string
                    configMap:
                      type: object
                      properties:
                        name:
                          type: string
                        items:
                          type: array
                          items:
                            type: object
                            required:
                            - key
                            - path
                            properties:
                              key:
                                type: string
                              path:
                                type: string
                              mode:
                                type: integer
                                format: int32
                        defaultMode:
                          type: integer
                          format: int32
                        optional:
                          type: boolean
                    secret:
                      type: object
                      properties:
                        secretName:
                          type: string
                        items:
                          type: array
                          items:
                            type: object
                            required:
                            - key
                            - path
                            properties:
                              key:
                                type: string
                              path:
                                type: string
                              mode:
                                type: integer
                                format: int32
                        defaultMode:
                          type: integer
                          format: int32
                        optional:
                          type: boolean
                    disk:
                      type: object
                      required:
                      - template
                      properties:
                        deviceName:
                          type: string
                        template:
                          type: object
                          required:
                          - spec
                          properties:
                            spec:
                              type: object
                              properties:
                                type:
                                  type: string
                                  default: pd-standard
                                resources:
                                  type: object
                                  properties:
                                    requests:
                                      type: object
                                      additionalProperties:
                                        anyOf:
                                        - type: integer
                                        - type: string
                                        x-kubernetes-int-or-string: true
                                populator:
                                  type: object
                                  properties:
                                    image:
                                      type: object
                                      required:
                                      - name
                                      properties:
                                        name:
                                          type: string
                                    filesystem:
                                      type: object
                                      required:
                                      - type
                                      properties:
                                        type:
                                          type: string
              location:
                type: object
                properties:
                  name:
                    type: string
                  namespace:
                    type: string
              controller:
                type: object
                required:
                - templateHash
                properties:
                  templateHash:
                    type: string
                  schedulingGates:
                    type: array
                    items:
                      type: object
                      required:
                      - name
                      properties:
                        name:
                          type: string
          status:
            type: object
            properties:
              conditions:
                type: array
                items:
                  type: object
                  required:
                  - type
                  - status
                  - reason
                  - message
                  - lastTransitionTime
                  properties:
                    type:
                      type: string
                    status:
                      type: string
                      enum:
                      - 'True'
                      - 'False'
                      - Unknown
                    reason:
                      type: string
                    message:
                      type: string
                    observedGeneration:
                      type: integer
                    lastTransitionTime:
                      type: string
                      format: date-time
                x-kubernetes-list-type: map
                x-kubernetes-list-map-keys:
                - type
              controller:
                type: object
                properties:
                  observedTemplateHash:
                    type: string
        description: One replica of a WorkloadDeployment, run by an external provider and gated by refgate.
---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: cells.refgate.dev
spec:
  group: refgate.dev
  scope: Cluster
  names:
    kind: Cell
    plural: cells
    singular: cell
  versions:
  - name: v1alpha1
    served: true
    storage: true
    subresources:
      status: {}
    additionalPrinterColumns:
    - name: City
      type: string
      jsonPath: .metadata.labels.topology\.datum\.net/city-code
    - name: Reachable
      type: string
      jsonPath: .status.conditions[?(@.type=="Reachable")].status
    - name: Heartbeat
      type: date
      jsonPath: .status.lastHeartbeatTime
    - name: Version
      type: string
      jsonPath: .status.version
    - name: Age
      type: date
      jsonPath: .metadata.creationTimestamp
    schema:
      openAPIV3Schema:
        type: object
        required:
        - metadata
        - spec
        properties:
          apiVersion:
            type: string
          kind:
            type: string
          metadata:
            type: object
          spec:
            type: object
            required:
            - kubeconfigSecretRef
            properties:
              kubeconfigSecretRef:
                type: object
                required:
                - name
                properties:
                  name:
                    type: string
                    minLength: 1
                  namespace:
                    type: string
                    description: Defaults to refgate's own namespace.
                  key:
                    type: string
                    description: Defaults to `kubeconfig`, then to Cluster API's `value`.
                description: The Secret that holds the credential for delivery to this cell.
              namespaceSelector:
                type: object
                properties:
                  matchLabels:
                    type: object
                    additionalProperties:
                      type: string
                  matchExpressions:
                    type: array
                    items:
                      type: object
                      required:
                      - key
                      - operator
                      properties:
                        key:
                          type: string
                        operator:
                          type: string
                          enum:
                          - In
                          - NotIn
                          - Exists
                          - DoesNotExist
                        values:
                          type: array
                          items:
                            type: string
                description: The project namespaces that may use this cell. Absent means all.
          status:
            type: object
            properties:
              conditions:
                type: array
                items:
                  type: object
                  required:
                  - type
                  - status
                  - reason
                  - message
                  - lastTransitionTime
                  properties:
                    type:
                      type: string
                    status:
                      type: string
                      enum:
                      - 'True'
                      - 'False'
                      - Unknown
                    reason:
                      type: string
                    message:
                      type: string
                    observedGeneration:
                      type: integer
                    lastTransitionTime:
                      type: string
                      format: date-time
                x-kubernetes-list-type: map
                x-kubernetes-list-map-keys:
                - type
              clusterID:
                type: string
                description: The UID of the cell's `kube-system` namespace. No other Cell may lead there.
              lastHeartbeatTime:
                type: string
                format: date-time
              version:
                type: string
                description: The refgate version that the cell runs.
              remaining:
                type: array
                items:
                  type: string
                description: While the Cell is being deleted, what refgate still has there.
        description: A cluster where workloads run. Its label `topology.datum.net/city-code` names its city.
