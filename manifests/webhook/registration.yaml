# Written by `npm run generate`. Do not edit.
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingWebhookConfiguration
metadata:
  name: refgate
webhooks:
- name: vworkload.kb.io
  admissionReviewVersions:
  - v1
  clientConfig:
    service:
      name: refgate
      namespace: refgate-system
      port: 443
      path: /validate-compute-datumapis-com-v1alpha-workload
  sideEffects: None
  timeoutSeconds: 10
  failurePolicy: Fail
  rules:
  - apiGroups:
    - compute.datumapis.com
    apiVersions:
    - '*'
    operations:
    - CREATE
    - UPDATE
    resources:
    - workloads
  matchConditions:
  - name: changed-by-a-user
    expression: |-
      (!(request.userInfo.username in ['system:serviceaccount:refgate-system:refgate']))
      && (request.operation == 'CREATE' || object[?'spec'] != oldObject[?'spec'] || object[?'metadata'][?'annotations'].orValue({}).exists(k, k.lowerAscii().startsWith('refgate') && object[?'metadata'][?'annotations'][?k] != oldObject[?'metadata'][?'annotations'][?k]) || oldObject[?'metadata'][?'annotations'].orValue({}).exists(k, k.lowerAscii().startsWith('refgate') && oldObject[?'metadata'][?'annotations'][?k] != object[?'metadata'][?'annotations'][?k]) || object[?'metadata'][?'labels'].orValue({}).exists(k, k.lowerAscii().startsWith('refgate') && object[?'metadata'][?'labels'][?k] != oldObject[?'metadata'][?'labels'][?k]))
- name: vworkloaddeployment.kb.io
  admissionReviewVersions:
  - v1
  clientConfig:
    service:
      name: refgate
      namespace: refgate-system
      port: 443
      path: /validate-compute-datumapis-com-v1alpha-workloaddeployment
  sideEffects: None
  timeoutSeconds: 10
  failurePolicy: Fail
  rules:
  - apiGroups:
    - compute.datumapis.com
    apiVersions:
    - '*'
    operations:
    - CREATE
    - UPDATE
    resources:
    - workloaddeployments
  matchConditions:
  - name: changed-by-a-user
    expression: |-
      (!(request.userInfo.username in ['system:serviceaccount:refgate-system:refgate']))
      && (request.operation == 'CREATE' || object[?'spec'] != oldObject[?'spec'] || object[?'metadata'][?'annotations'].orValue({}).exists(k, (k.lowerAscii().startsWith('refgate') || k in ['compute.datumapis.com/expected-referenced-data', 'compute.datumapis.com/referenced-data-error', 'refgate.dev/resolved', 'refgate.dev/members', 'refgate.dev/observed-input']) && object[?'metadata'][?'annotations'][?k] != oldObject[?'metadata'][?'annotations'][?k]) || oldObject[?'metadata'][?'annotations'].orValue({}).exists(k, (k.lowerAscii().startsWith('refgate') || k in ['compute.datumapis.com/expected-referenced-data', 'compute.datumapis.com/referenced-data-error', 'refgate.dev/resolved', 'refgate.dev/members', 'refgate.dev/observed-input']) && oldObject[?'metadata'][?'annotations'][?k] != object[?'metadata'][?'annotations'][?k]) || object[?'metadata'][?'labels'].orValue({}).exists(k, (k.lowerAscii().startsWith('refgate') || k in ['compute.datumapis.com/expected-referenced-data', 'compute.datumapis.com/referenced-data-error', 'refgate.dev/resolved', 'refgate.dev/members', 'refgate.dev/observed-input']) && object[?'metadata'][?'labels'][?k] != oldObject[?'metadata'][?'labels'][?k]))
- name: references.refgate.dev
  admissionReviewVersions:
  - v1
  clientConfig:
    service:
      name: refgate
      namespace: refgate-system
      port: 443
      path: /validate-references
  sideEffects: None
  timeoutSeconds: 10
  namespaceSelector:
    matchExpressions:
    - key: kubernetes.io/metadata.name
      operator: NotIn
      values:
      - kube-system
      - refgate-system
    - key: refgate.dev/mode
      operator: NotIn
      values:
      - warn
      - 'off'
  failurePolicy: Fail
  rules:
  - apiGroups:
    - ''
    apiVersions:
    - '*'
    operations:
    - CREATE
    - UPDATE
    resources:
    - pods
    - pods/ephemeralcontainers
    - podtemplates
    - replicationcontrollers
  - apiGroups:
    - apps
    apiVersions:
    - '*'
    operations:
    - CREATE
    - UPDATE
    resources:
    - replicasets
    - deployments
    - deployments/status
    - statefulsets
    - statefulsets/status
    - daemonsets
    - daemonsets/status
  - apiGroups:
    - batch
    apiVersions:
    - '*'
    operations:
    - CREATE
    - UPDATE
    resources:
    - jobs
    - jobs/status
    - cronjobs
    - cronjobs/status
  matchConditions:
  - name: changed-by-a-limited-user
    expression: |-
      (!(request.userInfo.username in ['system:kube-controller-manager', 'system:serviceaccount:kube-system:cronjob-controller', 'system:serviceaccount:kube-system:daemon-set-controller', 'system:serviceaccount:kube-system:deployment-controller', 'system:serviceaccount:kube-system:job-controller', 'system:serviceaccount:kube-system:replicaset-controller', 'system:serviceaccount:kube-system:replication-controller', 'system:serviceaccount:kube-system:statefulset-controller', 'system:serviceaccount:refgate-system:refgate']))
      && (request.operation == 'CREATE' || object[?'spec'] != oldObject[?'spec'] || object[?'template'] != oldObject[?'template'] || object[?'metadata'][?'annotations'].orValue({}).exists(k, k.lowerAscii().startsWith('refgate') && object[?'metadata'][?'annotations'][?k] != oldObject[?'metadata'][?'annotations'][?k]) || oldObject[?'metadata'][?'annotations'].orValue({}).exists(k, k.lowerAscii().startsWith('refgate') && oldObject[?'metadata'][?'annotations'][?k] != object[?'metadata'][?'annotations'][?k]) || object[?'metadata'][?'labels'].orValue({}).exists(k, k.lowerAscii().startsWith('refgate') && object[?'metadata'][?'labels'][?k] != oldObject[?'metadata'][?'labels'][?k]))
      && (!(authorizer.group('').resource('secrets').namespace(request.?namespace.orValue('')).check('list').allowed() && authorizer.group('').resource('configmaps').namespace(request.?namespace.orValue('')).check('list').allowed()))
- name: annotations.refgate.dev
  admissionReviewVersions:
  - v1
  clientConfig:
    service:
      name: refgate
      namespace: refgate-system
      port: 443
      path: /validate-references
  sideEffects: None
  timeoutSeconds: 10
  namespaceSelector:
    matchExpressions:
    - key: kubernetes.io/metadata.name
      operator: NotIn
      values:
      - kube-system
      - refgate-system
    - key: refgate.dev/mode
      operator: NotIn
      values:
      - warn
      - 'off'
  failurePolicy: Ignore
  rules:
  - apiGroups:
    - ''
    apiVersions:
    - '*'
    operations:
    - CREATE
    - UPDATE
    resources:
    - pods
    - pods/ephemeralcontainers
    - podtemplates
    - replicationcontrollers
  - apiGroups:
    - apps
    apiVersions:
    - '*'
    operations:
    - CREATE
    - UPDATE
    resources:
    - replicasets
    - deployments
    - deployments/status
    - statefulsets
    - statefulsets/status
    - daemonsets
    - daemonsets/status
  - apiGroups:
    - batch
    apiVersions:
    - '*'
    operations:
    - CREATE
    - UPDATE
    resources:
    - jobs
    - jobs/status
    - cronjobs
    - cronjobs/status
  matchConditions:
  - name: annotated-by-a-privileged-user
    expression: |-
      (object[?'metadata'][?'labels'].orValue({}).exists(k, k.lowerAscii().startsWith('refgate')) || object[?'metadata'][?'annotations'].orValue({}).exists(k, k.lowerAscii().startsWith('refgate')) || object[?'template'][?'metadata'][?'annotations'].orValue({}).exists(k, k.lowerAscii().startsWith('refgate')) || object[?'spec'][?'template'][?'metadata'][?'annotations'].orValue({}).exists(k, k.lowerAscii().startsWith('refgate')) || object[?'spec'][?'jobTemplate'][?'metadata'][?'annotations'].orValue({}).exists(k, k.lowerAscii().startsWith('refgate')) || object[?'spec'][?'jobTemplate'][?'spec'][?'template'][?'metadata'][?'annotations'].orValue({}).exists(k, k.lowerAscii().startsWith('refgate')))
      && (!(request.userInfo.username in ['system:kube-controller-manager', 'system:serviceaccount:kube-system:cronjob-controller', 'system:serviceaccount:kube-system:daemon-set-controller', 'system:serviceaccount:kube-system:deployment-controller', 'system:serviceaccount:kube-system:job-controller', 'system:serviceaccount:kube-system:replicaset-controller', 'system:serviceaccount:kube-system:replication-controller', 'system:serviceaccount:kube-system:statefulset-controller', 'system:serviceaccount:refgate-system:refgate']))
      && (request.operation == 'CREATE' || object[?'spec'] != oldObject[?'spec'] || object[?'template'] != oldObject[?'template'] || object[?'metadata'][?'annotations'].orValue({}).exists(k, k.lowerAscii().startsWith('refgate') && object[?'metadata'][?'annotations'][?k] != oldObject[?'metadata'][?'annotations'][?k]) || oldObject[?'metadata'][?'annotations'].orValue({}).exists(k, k.lowerAscii().startsWith('refgate') && oldObject[?'metadata'][?'annotations'][?k] != object[?'metadata'][?'annotations'][?k]) || object[?'metadata'][?'labels'].orValue({}).exists(k, k.lowerAscii().startsWith('refgate') && object[?'metadata'][?'labels'][?k] != oldObject[?'metadata'][?'labels'][?k]))
      && (authorizer.group('').resource('secrets').namespace(request.?namespace.orValue('')).check('list').allowed() && authorizer.group('').resource('configmaps').namespace(request.?namespace.orValue('')).check('list').allowed())
- name: warnings.refgate.dev
  admissionReviewVersions:
  - v1
  clientConfig:
    service:
      name: refgate
      namespace: refgate-system
      port: 443
      path: /warn-references
  sideEffects: None
  timeoutSeconds: 10
  namespaceSelector:
    matchExpressions:
    - key: kubernetes.io/metadata.name
      operator: NotIn
      values:
      - kube-system
      - refgate-system
    - key: refgate.dev/mode
      operator: In
      values:
      - warn
  failurePolicy: Ignore
  rules:
  - apiGroups:
    - ''
    apiVersions:
    - '*'
    operations:
    - CREATE
    - UPDATE
    resources:
    - pods
    - pods/ephemeralcontainers
    - podtemplates
    - replicationcontrollers
  - apiGroups:
    - apps
    apiVersions:
    - '*'
    operations:
    - CREATE
    - UPDATE
    resources:
    - replicasets
    - deployments
    - deployments/status
    - statefulsets
    - statefulsets/status
    - daemonsets
    - daemonsets/status
  - apiGroups:
    - batch
    apiVersions:
    - '*'
    operations:
    - CREATE
    - UPDATE
    resources:
    - jobs
    - jobs/status
    - cronjobs
    - cronjobs/status
  matchConditions:
  - name: changed-by-a-user
    expression: |-
      (!(request.userInfo.username in ['system:kube-controller-manager', 'system:serviceaccount:kube-system:cronjob-controller', 'system:serviceaccount:kube-system:daemon-set-controller', 'system:serviceaccount:kube-system:deployment-controller', 'system:serviceaccount:kube-system:job-controller', 'system:serviceaccount:kube-system:replicaset-controller', 'system:serviceaccount:kube-system:replication-controller', 'system:serviceaccount:kube-system:statefulset-controller', 'system:serviceaccount:refgate-system:refgate']))
      && (request.operation == 'CREATE' || object[?'spec'] != oldObject[?'spec'] || object[?'template'] != oldObject[?'template'] || object[?'metadata'][?'annotations'].orValue({}).exists(k, k.lowerAscii().startsWith('refgate') && object[?'metadata'][?'annotations'][?k] != oldObject[?'metadata'][?'annotations'][?k]) || oldObject[?'metadata'][?'annotations'].orValue({}).exists(k, k.lowerAscii().startsWith('refgate') && oldObject[?'metadata'][?'annotations'][?k] != object[?'metadata'][?'annotations'][?k]) || object[?'metadata'][?'labels'].orValue({}).exists(k, k.lowerAscii().startsWith('refgate') && object[?'metadata'][?'labels'][?k] != oldObject[?'metadata'][?'labels'][?k]))
      && (object[?'metadata'][?'labels'].orValue({}).exists(k, k.lowerAscii().startsWith('refgate')) || object[?'metadata'][?'annotations'].orValue({}).exists(k, k.lowerAscii().startsWith('refgate')) || object[?'template'][?'metadata'][?'annotations'].orValue({}).exists(k, k.lowerAscii().startsWith('refgate')) || object[?'spec'][?'template'][?'metadata'][?'annotations'].orValue({}).exists(k, k.lowerAscii().startsWith('refgate')) || object[?'spec'][?'jobTemplate'][?'metadata'][?'annotations'].orValue({}).exists(k, k.lowerAscii().startsWith('refgate')) || object[?'spec'][?'jobTemplate'][?'spec'][?'template'][?'metadata'][?'annotations'].orValue({}).exists(k, k.lowerAscii().startsWith('refgate')) || !(authorizer.group('').resource('secrets').namespace(request.?namespace.orValue('')).check('list').allowed() && authorizer.group('').resource('configmaps').namespace(request.?namespace.orValue('')).check('list').allowed()))
