# An invented cluster with two catalogs and four subscriptions.
apiVersion: operators.coreos.com/v1alpha1
kind: CatalogSource
metadata: {name: main, namespace: olm}
spec: {sourceType: grpc, image: "registry.example/main:latest"}
---
apiVersion: operators.coreos.com/v1alpha1
kind: CatalogSource
metadata: {name: vendor, namespace: olm}
spec: {sourceType: grpc, image: "registry.example/vendor:latest", priority: 10}
---
apiVersion: operators.coreos.com/v1alpha1
kind: Subscription
metadata: {name: billing, namespace: shop}
spec: {name: ledger, channel: stable, source: main, sourceNamespace: olm}
---
apiVersion: operators.coreos.com/v1alpha1
kind: Subscription
metadata: {name: storefront, namespace: shop}
spec: {name: shopfront, channel: stable, source: main, sourceNamespace: olm}
---
apiVersion: operators.coreos.com/v1alpha1
kind: Subscription
metadata: {name: reports, namespace: shop}
spec: {name: chartroom, channel: stable, source: main, sourceNamespace: olm}
status: {installedCSV: chartroom.v1.8.2, currentCSV: chartroom.v1.8.2}
---
apiVersion: operators.coreos.com/v1alpha1
kind: ClusterServiceVersion
metadata:
  name: chartroom.v1.8.2
  namespace: shop
  annotations:
    operatorframework.io/properties: '{"properties":[{"type":"olm.package","value":{"packageName":"chartroom","version":"1.8.2"}},{"type":"olm.package.required","value":{"packageName":"tablestore","versionRange":"<5.0.0"}}]}'
spec: {version: 1.8.2}
status: {phase: Succeeded}
---
apiVersion: operators.coreos.com/v1alpha1
kind: Subscription
metadata: {name: tablestore, namespace: shop}
spec: {name: tablestore, channel: stable, source: main, sourceNamespace: olm}
status: {installedCSV: tablestore.v4.7.3, currentCSV: tablestore.v4.7.3}
---
apiVersion: operators.coreos.com/v1alpha1
kind: ClusterServiceVersion
metadata:
  name: tablestore.v4.7.3
  namespace: shop
  annotations:
    operatorframework.io/properties: '{"properties":[{"type":"olm.package","value":{"packageName":"tablestore","version":"4.7.3"}},{"type":"olm.gvk","value":{"group":"example.io","version":"v1","kind":"Database"}}]}'
spec: {version: 4.7.3}
status: {phase: Succeeded}
