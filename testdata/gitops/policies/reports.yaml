apiVersion: policy.open-cluster-management.io/v1
kind: Policy
metadata: {name: reports, namespace: hub}
spec:
  remediationAction: enforce
  policy-templates:
  - objectDefinition:
      apiVersion: policy.open-cluster-management.io/v1beta1
      kind: OperatorPolicy
      metadata: {name: chartroom}
      spec:
        complianceType: musthave
        upgradeApproval: Automatic
        subscription: {name: chartroom, namespace: reports, channel: fats, source: main, sourceNamespace: olm}
        operatorGroup: {name: reports, targetNamespaces: [reports]}
