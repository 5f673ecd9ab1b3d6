# All that the controller needs. --advisory does without bulkhead-writer, and --dry-run needs only bulkhead-reader.
# It gives no access to Secrets: see pull-secrets.yaml.
apiVersion: v1
kind: Namespace
metadata:
  name: bulkhead-system
---
apiVersion: v1
kind: ServiceAccount
metadata:
  name: bulkhead
  namespace: bulkhead-system
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: bulkhead-reader
rules:
  - apiGroups: [operators.coreos.com]
    resources: [catalogsources, subscriptions, clusterserviceversions, installplans, operatorgroups, operatorconditions]
    verbs: [list, watch]
  # It watches only their metadata, and gets those that a CatalogSource names.
  - apiGroups: [""]
    resources: [configmaps]
    verbs: [get, list, watch]
  - apiGroups: [apiextensions.k8s.io]
    resources: [customresourcedefinitions]
    verbs: [get, list]
  # These are only to preview a ClusterExtension.
  - apiGroups: [olm.operatorframework.io]
    resources: [clusterextensions, clustercatalogs]
    verbs: [list]
  # It tells OpenShift by this, and so which namespace is global.
  - apiGroups: [config.openshift.io]
    resources: [clusterversions]
    verbs: [get]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: bulkhead-events
rules:
  - apiGroups: [events.k8s.io]
    resources: [events]
    verbs: [create, patch]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: bulkhead-writer
rules:
  - apiGroups: [operators.coreos.com]
    resources: [catalogsources/status, subscriptions/status, installplans/status]
    verbs: [patch]
  - apiGroups: [operators.coreos.com]
    resources: [installplans, subscriptions, operatorconditions]
    verbs: [create, delete]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  name: bulkhead-leader
  namespace: bulkhead-system
rules:
  # Kubernetes cannot limit create to one name.
  - apiGroups: [coordination.k8s.io]
    resources: [leases]
    verbs: [create]
  - apiGroups: [coordination.k8s.io]
    resources: [leases]
    resourceNames: [bulkhead]
    verbs: [get, update]
  - apiGroups: [""]
    resources: [events]
    verbs: [create]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: bulkhead-reader
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: bulkhead-reader}
subjects:
  - {kind: ServiceAccount, name: bulkhead, namespace: bulkhead-system}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: bulkhead-events
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: bulkhead-events}
subjects:
  - {kind: ServiceAccount, name: bulkhead, namespace: bulkhead-system}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: bulkhead-writer
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: bulkhead-writer}
subjects:
  - {kind: ServiceAccount, name: bulkhead, namespace: bulkhead-system}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  name: bulkhead-leader
  namespace: bulkhead-system
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: Role, name: bulkhead-leader}
subjects:
  - {kind: ServiceAccount, name: bulkhead, namespace: bulkhead-system}
