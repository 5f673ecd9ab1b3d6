# Lets the controller get the pull secrets that one namespace's CatalogSources name:
#   kubectl apply --namespace NAMESPACE -f pull-secrets.yaml
# With --olm-pods, as in deployment.yaml, it pulls nothing and does not need this.
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  name: bulkhead-pull-secrets
rules:
  # Add resourceNames to keep it from the namespace's other Secrets.
  - apiGroups: [""]
    resources: [secrets]
    verbs: [get]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  name: bulkhead-pull-secrets
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: Role, name: bulkhead-pull-secrets}
subjects:
  - {kind: ServiceAccount, name: bulkhead, namespace: bulkhead-system}
