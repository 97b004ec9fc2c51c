apiVersion: v1
kind: Namespace
metadata:
  name: refgate-system
  labels:
    # Members have their own. If Karmada managed it, deleting it here would delete refgate there.
    namespace.karmada.io/skip-auto-propagation: "true"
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
  name: refgate-hub
rules:
  - apiGroups: [""]
    resources: [namespaces]
    verbs: [get, list, watch, create, patch, delete]
  - apiGroups: [""]
    resources: [configmaps, secrets]
    verbs: [get, list, watch, create, update, delete]
  - apiGroups: [compute.datumapis.com]
    resources: [workloaddeployments]
    verbs: [get, list, watch, create, update, delete]
  - apiGroups: [policy.karmada.io]
    resources: [propagationpolicies]
    verbs: [get, list, watch, create, update, delete]
  - apiGroups: [work.karmada.io]
    resources: [resourcebindings]
    verbs: [list, watch, delete]
  - apiGroups: [cluster.karmada.io]
    resources: [clusters]
    verbs: [list, watch]
  # What refgate asks for to see whether the hub answers.
  - apiGroups: [coordination.k8s.io]
    resources: [leases]
    resourceNames: [refgate-heartbeat]
    verbs: [get]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: refgate-hub
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: ClusterRole
  name: refgate-hub
subjects:
  - kind: ServiceAccount
    name: refgate-delivery
    namespace: refgate-system
