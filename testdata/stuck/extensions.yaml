apiVersion: olm.operatorframework.io/v1
kind: ClusterExtension
metadata: {name: ledger}
spec:
  namespace: shop
  source:
    sourceType: Catalog
    catalog: {packageName: ledger, channels: [stable], version: 2.5.4}
status:
  install:
    bundle: {name: ledger.v2.5.0, version: 2.5.0}
