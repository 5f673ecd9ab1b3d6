apiVersion: operators.coreos.com/v1alpha1
kind: Subscription
metadata: {name: ledger, namespace: operators}
spec: {name: ledger, channel: stable, source: main, sourceNamespace: olm}
