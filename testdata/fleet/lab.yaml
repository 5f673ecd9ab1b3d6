apiVersion: operators.coreos.com/v1alpha1
kind: Subscription
metadata: {name: cart, namespace: operators}
spec: {name: cart, channel: lts, source: main, sourceNamespace: olm}
status: {installedCSV: cart.v1.0.0, currentCSV: cart.v1.0.0}
---
apiVersion: operators.coreos.com/v1alpha1
kind: ClusterServiceVersion
metadata: {name: cart.v1.0.0, namespace: operators}
spec: {version: 1.0.0}
status: {phase: Succeeded}
