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
  name: refgate-cell
rules:
- apiGroups:
  - compute.datumapis.com
  resources:
  - workloaddeployments
  verbs:
  - get
  - list
  - watch
- apiGroups:
  - compute.datumapis.com
  resources:
  - instances
  verbs:
  - get
  - list
  - watch
  - patch
- apiGroups:
  - compute.datumapis.com
  resources:
  - workloaddeployments/status
  - instances/status
  verbs:
  - patch
- apiGroups:
  - ''
  resources:
  - pods
  verbs:
  - get
  - list
  - watch
  - patch
  - delete
- apiGroups:
  - ''
  resources:
  - pods/status
  verbs:
  - patch
- apiGroups:
  - ''
  resources:
  - secrets
  verbs:
  - get
  - list
  - watch
- apiGroups:
  - ''
  resources:
  - serviceaccounts
  verbs:
  - get
- apiGroups:
  - ''
  resources:
  - configmaps
  - services
  verbs:
  - get
  - list
  - watch
  - create
  - update
  - patch
  - delete
- apiGroups:
  - apps
  resources:
  - statefulsets
  verbs:
  - get
  - list
  - watch
  - create
  - update
  - patch
  - delete
- apiGroups:
  - autoscaling
  resources:
  - horizontalpodautoscalers
  verbs:
  - get
  - list
  - watch
  - create
  - update
  - patch
  - delete
- apiGroups:
  - networking.k8s.io
  resources:
  - networkpolicies
  verbs:
  - get
  - list
  - watch
  - create
  - update
  - patch
  - delete
- apiGroups:
  - ''
  resources:
  - events
  verbs:
  - create
  - list
  - watch
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: refgate-cell
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: ClusterRole
  name: refgate-cell
subjects:
- kind: ServiceAccount
  name: refgate
  namespace: refgate-system
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  name: refgate-cell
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
  - refgate-cell
  - refgate-heartbeat
  verbs:
  - get
  - update
  - patch
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  name: refgate-cell
  namespace: refgate-system
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: Role
  name: refgate-cell
subjects:
- kind: ServiceAccount
  name: refgate
  namespace: refgate-system
---
apiVersion: v1
kind: ServiceAccount
metadata:
  name: refgate-delivery
  namespace: refgate-system
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: refgate-delivery
rules:
- apiGroups:
  - ''
  resources:
  - namespaces
  verbs:
  - get
  - list
  - watch
  - create
  - patch
  - delete
- apiGroups:
  - ''
  resources:
  - configmaps
  - secrets
  verbs:
  - get
  - list
  - watch
  - create
  - update
  - delete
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
  - delete
- apiGroups:
  - apps
  resources:
  - statefulsets
  verbs:
  - get
- apiGroups:
  - ''
  resources:
  - pods
  verbs:
  - list
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: refgate-delivery
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: ClusterRole
  name: refgate-delivery
subjects:
- kind: ServiceAccount
  name: refgate-delivery
  namespace: refgate-system
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  name: refgate-delivery
  namespace: refgate-system
rules:
- apiGroups:
  - coordination.k8s.io
  resources:
  - leases
  resourceNames:
  - refgate-heartbeat
  verbs:
  - get
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  name: refgate-delivery
  namespace: refgate-system
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: Role
  name: refgate-delivery
subjects:
- kind: ServiceAccount
  name: refgate-delivery
  namespace: refgate-system
