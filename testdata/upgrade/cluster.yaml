apiVersion: operators.coreos.com/v1alpha1
kind: CatalogSource
metadata: {name: main, namespace: olm}
spec: {sourceType: grpc, image: "registry.example/catalog:v4.18"}
---
apiVersion: operators.coreos.com/v1alpha1
kind: Subscription
metadata: {name: hub, namespace: hub}
spec: {name: hub, channel: release-1.5, source: main, sourceNamespace: olm}
status: {installedCSV: hub.v1.5.0, currentCSV: hub.v1.5.0}
---
apiVersion: operators.coreos.com/v1alpha1
kind: ClusterServiceVersion
metadata:
  name: hub.v1.5.0
  namespace: hub
  annotations:
    operatorframework.io/properties: >-
      {"properties": [{"type": "olm.package", "value": {"packageName": "hub", "version": "1.5.0"}},
      {"type": "olm.maxOpenShiftVersion", "value": "4.18"}]}
spec: {version: 1.5.0}
status: {phase: Succeeded}
---
apiVersion: operators.coreos.com/v1
kind: OperatorGroup
metadata: {name: hub, namespace: hub}
spec: {targetNamespaces: [hub]}
---
apiVersion: operators.coreos.com/v1alpha1
kind: Subscription
metadata: {name: vault, namespace: store}
spec: {name: vault, channel: stable, source: main, sourceNamespace: olm, installPlanApproval: Manual}
status: {installedCSV: vault.v3.1.0, currentCSV: vault.v3.1.0}
---
apiVersion: operators.coreos.com/v1alpha1
kind: ClusterServiceVersion
metadata:
  name: vault.v3.1.0
  namespace: store
  annotations:
    operatorframework.io/properties: >-
      {"properties": [{"type": "olm.package", "value": {"packageName": "vault", "version": "3.1.0"}}]}
spec: {version: 3.1.0}
status: {phase: Succeeded}
---
apiVersion: operators.coreos.com/v1
kind: OperatorGroup
metadata: {name: store, namespace: store}
spec: {targetNamespaces: [store]}
