# Written by `npm run generate`. Do not edit.
apiVersion: v1
kind: ServiceAccount
metadata:
  name: refgate
  namespace: refgate-system
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: refgate-view
  labels:
    rbac.authorization.k8s.io/aggregate-to-view: 'true'
    rbac.authorization.k8s.io/aggregate-to-edit: 'true'
    rbac.authorization.k8s.io/aggregate-to-admin: 'true'
rules:
- apiGroups:
  - compute.datumapis.com
  resources:
  - workloads
  - workloaddeployments
  - instances
  verbs:
  - get
  - list
  - watch
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: refgate-edit
  labels:
    rbac.authorization.k8s.io/aggregate-to-edit: 'true'
    rbac.authorization.k8s.io/aggregate-to-admin: 'true'
rules:
- apiGroups:
  - compute.datumapis.com
  resources:
  - workloads
  - workloaddeployments
  verbs:
  - create
  - update
  - patch
  - delete
  - deletecollection
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: refgate-webhook
rules:
- apiGroups:
  - authorization.k8s.io
  resources:
  - subjectaccessreviews
  verbs:
  - create
- apiGroups:
  - ''
  resources:
  - serviceaccounts
  verbs:
  - get
- apiGroups:
  - ''
  resources:
  - namespaces
  verbs:
  - get
- apiGroups:
  - refgate.dev
  resources:
  - cells
  verbs:
  - list
  - watch
- apiGroups:
  - admissionregistration.k8s.io
  resources:
  - validatingwebhookconfigurations
  resourceNames:
  - refgate
  verbs:
  - get
  - list
  - watch
  - patch
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: refgate-webhook
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: ClusterRole
  name: refgate-webhook
subjects:
- kind: ServiceAccount
  name: refgate
  namespace: refgate-system
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  name: refgate-webhook
  namespace: refgate-system
rules:
- apiGroups:
  - ''
  resources:
  - secrets
  verbs:
  - create
- apiGroups:
  - ''
  resources:
  - secrets
  resourceNames:
  - refgate-webhook-certificate
  verbs:
  - list
  - watch
  - update
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  name: refgate-webhook
  namespace: refgate-system
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: Role
  name: refgate-webhook
subjects:
- kind: ServiceAccount
  name: refgate
  namespace: refgate-system
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: refgate-project
rules:
- apiGroups:
  - compute.datumapis.com
  resources:
  - workloads
  verbs:
  - get
  - list
  - watch
  - patch
- apiGroups:
  - compute.datumapis.com
  resources:
  - workloaddeployments
  verbs:
  - get
  - list
  - watch
  - create
  - update
  - patch
  - delete
- apiGroups:
  - compute.datumapis.com
  resources:
  - workloads/status
  - workloaddeployments/status
  verbs:
  - patch
- apiGroups:
  - refgate.dev
  resources:
  - cells
  verbs:
  - list
  - watch
  - patch
- apiGroups:
  - refgate.dev
  resources:
  - cells/status
  verbs:
  - patch
- apiGroups:
  - ''
  resources:
  - configmaps
  - secrets
  verbs:
  - get
  - list
  - watch
  - patch
- apiGroups:
  - ''
  resources:
  - namespaces
  verbs:
  - get
  - list
  - watch
- apiGroups:
  - ''
  resources:
  - pods
  verbs:
  - list
- apiGroups:
  - ''
  resources:
  - events
  verbs:
  - create
- apiGroups:
  - apps
  resources:
  - deployments
  verbs:
  - get
  - list
  - watch
  - patch
- apiGroups:
  - apps
  resources:
  - statefulsets
  verbs:
  - get
  - list
  - watch
  - patch
- apiGroups:
  - apps
  resources:
  - daemonsets
  verbs:
  - get
  - list
  - watch
  - patch
- apiGroups:
  - batch
  resources:
  - jobs
  verbs:
  - get
  - list
  - watch
- apiGroups:
  - batch
  resources:
  - cronjobs
  verbs:
  - get
  - list
  - watch
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: refgate-project
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: ClusterRole
  name: refgate-project
subjects:
- kind: ServiceAccount
  name: refgate
  namespace: refgate-system
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  name: refgate-project
  namespace: refgate-system
rules:
- apiGroups:
  - coordination.k8s.io
  resources:
  - leases
  verbs:
  - create
- apiGroups:
  - coordination.k8s.io
  resources:
  - leases
  resourceNames:
  - refgate-project
  verbs:
  - get
  - update
  - patch
- apiGroups:
  - ''
  resources:
  - secrets
  verbs:
  - create
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  name: refgate-project
  namespace: refgate-system
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: Role
  name: refgate-project
subjects:
- kind: ServiceAccount
  name: refgate
  namespace: refgate-system
---
apiVersion: flowcontrol.apiserver.k8s.io/v1
kind: FlowSchema
metadata:
  name: refgate-webhook
spec:
  priorityLevelConfiguration:
    name: exempt
  matchingPrecedence: 500
  rules:
  - subjects:
    - kind: ServiceAccount
      serviceAccount:
        namespace: refgate-system
        name: refgate
    resourceRules:
    - verbs:
      - create
      apiGroups:
      - authorization.k8s.io
      resources:
      - subjectaccessreviews
      clusterScope: true
    - verbs:
      - get
      apiGroups:
      - ''
      resources:
      - serviceaccounts
      namespaces:
      - '*'
