# An invented cluster in which two namespaces are stuck.
apiVersion: operators.coreos.com/v1alpha1
kind: CatalogSource
metadata: {name: main, namespace: olm}
spec: {sourceType: grpc, image: "registry.example/main:latest"}
status: {connectionState: {lastObservedState: READY}}
---
apiVersion: operators.coreos.com/v1
kind: OperatorGroup
metadata: {name: shop, namespace: shop}
spec: {targetNamespaces: [shop]}
---
apiVersion: operators.coreos.com/v1alpha1
kind: Subscription
metadata: {name: ledger, namespace: shop}
spec: {name: ledger, channel: stable, source: main, sourceNamespace: olm}
status: {installedCSV: ledger.v2.5.0, currentCSV: ledger.v2.5.0}
---
apiVersion: operators.coreos.com/v1alpha1
kind: ClusterServiceVersion
metadata: {name: ledger.v2.5.0, namespace: shop}
spec: {version: 2.5.0}
status: {phase: Succeeded}
---
apiVersion: operators.coreos.com/v1
kind: OperatorGroup
metadata: {name: metrics, namespace: metrics}
spec: {targetNamespaces: [metrics]}
---
apiVersion: operators.coreos.com/v1alpha1
kind: Subscription
metadata: {name: gauge, namespace: metrics}
spec: {name: gauge, channel: stable, source: main, sourceNamespace: olm}
status: {installedCSV: gauge.v0.9.0, currentCSV: gauge.v0.9.0}
---
apiVersion: operators.coreos.com/v1alpha1
kind: ClusterServiceVersion
metadata: {name: gauge.v0.9.0, namespace: metrics}
spec: {version: 0.9.0}
status: {phase: Succeeded}
---
apiVersion: operators.coreos.com/v1alpha1
kind: Subscription
metadata: {name: keyring, namespace: metrics}
spec: {name: keyrign, channel: stable, source: main, sourceNamespace: olm}
---
apiVersion: operators.coreos.com/v1
kind: OperatorGroup
metadata: {name: data, namespace: data}
spec: {targetNamespaces: [data]}
---
apiVersion: operators.coreos.com/v1alpha1
kind: Subscription
metadata: {name: tablestore, namespace: data}
spec: {name: tablestore, channel: stable, source: main, sourceNamespace: olm}
status: {installedCSV: tablestore.v4.7.3, currentCSV: tablestore.v4.7.3}
---
apiVersion: operators.coreos.com/v1alpha1
kind: ClusterServiceVersion
metadata: {name: tablestore.v4.7.3, namespace: data}
spec: {version: 4.7.3}
status: {phase: Succeeded}
---
apiVersion: operators.coreos.com/v1alpha1
kind: Subscription
metadata: {name: gauge, namespace: data}
spec: {name: gauge, channel: stable, source: main, sourceNamespace: olm}
status: {installedCSV: gauge.v0.9.2, currentCSV: gauge.v0.9.2}
---
apiVersion: operators.coreos.com/v1alpha1
kind: ClusterServiceVersion
metadata: {name: gauge.v0.9.2, namespace: data}
spec: {version: 0.9.2}
status: {phase: Succeeded}
