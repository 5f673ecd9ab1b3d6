apiVersion: operators.coreos.com/v1alpha1
kind: Subscription
metadata: {name: cart, namespace: operators}
spec: {name: cart, channel: stable, source: main, sourceNamespace: olm}
status: {installedCSV: cart.v1.1.0, currentCSV: cart.v1.1.0}
---
apiVersion: operators.coreos.com/v1alpha1
kind: ClusterServiceVersion
metadata: {name: cart.v1.1.0, namespace: operators}
spec: {version: 1.1.0}
status: {phase: Succeeded}
---
apiVersion: operators.coreos.com/v1alpha1
kind: Subscription
metadata: {name: ledger, namespace: books}
spec: {name: ledger, channel: stabel, source: main, sourceNamespace: olm}
status: {installedCSV: ledger.v2.0.0, currentCSV: ledger.v2.0.0}
---
apiVersion: operators.coreos.com/v1alpha1
kind: ClusterServiceVersion
metadata: {name: ledger.v2.0.0, namespace: books}
spec: {version: 2.0.0}
status: {phase: Succeeded}
