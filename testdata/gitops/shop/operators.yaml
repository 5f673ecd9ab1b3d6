apiVersion: operators.coreos.com/v1
kind: OperatorGroup
metadata: {name: shop, namespace: shop}
spec: {targetNamespaces: [shop]}
---
apiVersion: operators.coreos.com/v1alpha1
kind: Subscription
metadata: {name: billing, namespace: shop}
spec: {name: ledger, channel: lts, source: main, sourceNamespace: olm}
