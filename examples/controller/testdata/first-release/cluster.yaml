# What the first release's controller left on an API server, given catalog.yaml, once the plans of
# ledger, scale and till were approved. Clusters hold such objects: never record them again.
apiVersion: v1
data:
  clusterServiceVersions: |
    - apiVersion: operators.coreos.com/v1alpha1
      kind: ClusterServiceVersion
      metadata: {name: ledger.v1}
      spec:
        version: 1.0.0
        displayName: Ledger
        minKubeVersion: 1.20.0
        installModes: [{type: AllNamespaces, supported: true}]
        relatedImages: [{name: operator, image: "example.com/ledger:v1"}]
        customresourcedefinitions: {owned: [{name: ledgers.example.com, kind: Ledger, version: v1}]}
        install:
          strategy: deployment
          spec:
            deployments: []
            permissions: [{serviceAccountName: ledger, rules: [{apiGroups: [""], resources: [pods], verbs: [get]}]}]
    - apiVersion: operators.coreos.com/v1alpha1
      kind: ClusterServiceVersion
      metadata: {name: panel.v1}
      spec: {version: 1.0.0, displayName: Panel, install: {strategy: deployment}}
  customResourceDefinitions: |
    - apiVersion: apiextensions.k8s.io/v1
      kind: CustomResourceDefinition
      metadata: {name: ledgers.example.com}
      spec: {group: example.com, names: {kind: Ledger, plural: ledgers}, scope: Namespaced, versions: [{name: v1, served: true, storage: true}]}
  packages: |
    - {packageName: ledger, channels: [{name: stable, currentCSV: ledger.v1}]}
    - {packageName: panel, channels: [{name: stable, currentCSV: panel.v1}]}
kind: ConfigMap
metadata:
  creationTimestamp: "2026-12-25T17:33:12Z"
  name: inline
  namespace: first-olm
  uid: 15c43414-fd8a-4519-8669-51b8298c0e30
---
apiVersion: operators.coreos.com/v1alpha1
kind: CatalogSource
metadata:
  creationTimestamp: "2026-12-25T17:33:12Z"
  generation: 1
  name: inline
  namespace: first-olm
  uid: 496fbdad-3e80-446d-96fe-0b7f6462fafb
spec:
  configMap: inline
  sourceType: configmap
status:
  connectionState:
    lastConnect: "2026-12-25T17:33:16Z"
    lastObservedState: READY
---
apiVersion: operators.coreos.com/v1alpha1
kind: CatalogSource
metadata:
  creationTimestamp: "2026-12-25T17:33:12Z"
  generation: 1
  name: served
  namespace: first-olm
  uid: 9b2c88cb-fce3-42fe-9122-80c87589da70
spec:
  address: 127.0.0.1:41119
  sourceType: grpc
status:
  connectionState:
    lastConnect: "2026-12-25T17:33:16Z"
    lastObservedState: READY
---
apiVersion: operators.coreos.com/v1alpha1
kind: ClusterServiceVersion
metadata:
  creationTimestamp: "2026-12-25T17:33:14Z"
  generation: 1
  name: gauge.v1
  namespace: first-shop
  uid: 751cdfb5-2e02-455d-9838-ff6daf16f900
spec:
  displayName: Test
  install:
    strategy: deployment
  version: 1.0.0
---
apiVersion: operators.coreos.com/v1alpha1
kind: ClusterServiceVersion
metadata:
  creationTimestamp: "2026-12-25T17:33:14Z"
  generation: 1
  name: pinned.v1
  namespace: first-shop
  uid: f41ef9d4-fd4d-477e-9ee0-2f490e4076c7
spec:
  displayName: Test
  install:
    strategy: deployment
  version: 1.0.0
---
apiVersion: operators.coreos.com/v2
kind: OperatorCondition
metadata:
  creationTimestamp: "2026-12-25T17:33:16Z"
  generation: 1
  labels:
    bulkhead/managed: "true"
  name: gauge.v1
  namespace: first-shop
  ownerReferences:
  - apiVersion: operators.coreos.com/v1alpha1
    kind: ClusterServiceVersion
    name: gauge.v1
    uid: 751cdfb5-2e02-455d-9838-ff6daf16f900
  uid: 9c1a5404-4467-40c6-adb9-c86a15ae81f0
spec: {}
---
apiVersion: operators.coreos.com/v2
kind: OperatorCondition
metadata:
  creationTimestamp: "2026-12-25T17:33:16Z"
  generation: 1
  labels:
    bulkhead/managed: "true"
  name: pinned.v1
  namespace: first-shop
  ownerReferences:
  - apiVersion: operators.coreos.com/v1alpha1
    kind: ClusterServiceVersion
    name: pinned.v1
    uid: f41ef9d4-fd4d-477e-9ee0-2f490e4076c7
  uid: 1ed8b0ed-5adc-4965-8cf6-195f2b87fce4
spec: {}
---
apiVersion: operators.coreos.com/v1alpha1
kind: Subscription
metadata:
  creationTimestamp: "2026-12-25T17:33:14Z"
  generation: 1
  name: cart
  namespace: first-shop
  uid: 02eb90ad-6dfc-468b-adef-b7021d3b82ce
spec:
  installPlanApproval: Manual
  name: cart
  source: served
  sourceNamespace: first-olm
status:
  catalogHealth:
  - catalogSourceRef:
      apiVersion: operators.coreos.com/v1alpha1
      kind: CatalogSource
      name: inline
      namespace: first-olm
      uid: 496fbdad-3e80-446d-96fe-0b7f6462fafb
    healthy: true
    lastUpdated: "2026-12-25T17:33:16Z"
  - catalogSourceRef:
      apiVersion: operators.coreos.com/v1alpha1
      kind: CatalogSource
      name: served
      namespace: first-olm
      uid: 9b2c88cb-fce3-42fe-9122-80c87589da70
    healthy: true
    lastUpdated: "2026-12-25T17:33:16Z"
  conditions:
  - lastTransitionTime: "2026-12-25T17:33:16Z"
    message: every visible catalog is healthy
    reason: AllCatalogSourcesHealthy
    status: "False"
    type: CatalogSourcesUnhealthy
  currentCSV: cart.v1
  installPlanRef:
    apiVersion: operators.coreos.com/v1alpha1
    kind: InstallPlan
    name: install-5c3da842fa513aa2
    namespace: first-shop
  lastUpdated: "2026-12-25T17:33:16Z"
  state: UpgradePending
---
apiVersion: operators.coreos.com/v1alpha1
kind: Subscription
metadata:
  creationTimestamp: "2026-12-25T17:33:14Z"
  generation: 1
  name: gauge
  namespace: first-shop
  uid: e69bd051-2ce7-429e-97b4-52f0ef877f33
spec:
  name: gauge
  source: served
  sourceNamespace: first-olm
status:
  catalogHealth:
  - catalogSourceRef:
      apiVersion: operators.coreos.com/v1alpha1
      kind: CatalogSource
      name: inline
      namespace: first-olm
      uid: 496fbdad-3e80-446d-96fe-0b7f6462fafb
    healthy: true
    lastUpdated: "2026-12-25T17:33:16Z"
  - catalogSourceRef:
      apiVersion: operators.coreos.com/v1alpha1
      kind: CatalogSource
      name: served
      namespace: first-olm
      uid: 9b2c88cb-fce3-42fe-9122-80c87589da70
    healthy: true
    lastUpdated: "2026-12-25T17:33:16Z"
  conditions:
  - lastTransitionTime: "2026-12-25T17:33:16Z"
    message: every visible catalog is healthy
    reason: AllCatalogSourcesHealthy
    status: "False"
    type: CatalogSourcesUnhealthy
  - lastTransitionTime: "2026-12-25T17:33:16Z"
    message: 'olm.package/gauge: use panel'
    reason: Deprecated
    status: "True"
    type: Deprecated
  - lastTransitionTime: "2026-12-25T17:33:16Z"
    message: 'olm.package/gauge: use panel'
    reason: Deprecated
    status: "True"
    type: PackageDeprecated
  currentCSV: gauge.v2
  installPlanRef:
    apiVersion: operators.coreos.com/v1alpha1
    kind: InstallPlan
    name: install-0777b4ecdde2a282
    namespace: first-shop
  installedCSV: gauge.v1
  lastUpdated: "2026-12-25T17:33:16Z"
  state: UpgradePending
---
apiVersion: operators.coreos.com/v1alpha1
kind: Subscription
metadata:
  creationTimestamp: "2026-12-25T17:33:14Z"
  generation: 1
  name: ledger
  namespace: first-shop
  uid: 41c15eb7-b44b-49fc-880d-03b4aa292788
spec:
  installPlanApproval: Manual
  name: ledger
  source: inline
  sourceNamespace: first-olm
status:
  catalogHealth:
  - catalogSourceRef:
      apiVersion: operators.coreos.com/v1alpha1
      kind: CatalogSource
      name: inline
      namespace: first-olm
      uid: 496fbdad-3e80-446d-96fe-0b7f6462fafb
    healthy: true
    lastUpdated: "2026-12-25T17:33:16Z"
  - catalogSourceRef:
      apiVersion: operators.coreos.com/v1alpha1
      kind: CatalogSource
      name: served
      namespace: first-olm
      uid: 9b2c88cb-fce3-42fe-9122-80c87589da70
    healthy: true
    lastUpdated: "2026-12-25T17:33:16Z"
  conditions:
  - lastTransitionTime: "2026-12-25T17:33:16Z"
    message: every visible catalog is healthy
    reason: AllCatalogSourcesHealthy
    status: "False"
    type: CatalogSourcesUnhealthy
  currentCSV: ledger.v1
  installPlanRef:
    apiVersion: operators.coreos.com/v1alpha1
    kind: InstallPlan
    name: install-b821cd5d851c12a3
    namespace: first-shop
  lastUpdated: "2026-12-25T17:33:16Z"
  state: UpgradePending
---
apiVersion: operators.coreos.com/v1alpha1
kind: Subscription
metadata:
  creationTimestamp: "2026-12-25T17:33:14Z"
  generation: 1
  name: panel
  namespace: first-shop
  uid: 84a6287c-9cf2-4f5e-91d9-768f69c98380
spec:
  installPlanApproval: Manual
  name: panel
  source: inline
  sourceNamespace: first-olm
status:
  catalogHealth:
  - catalogSourceRef:
      apiVersion: operators.coreos.com/v1alpha1
      kind: CatalogSource
      name: inline
      namespace: first-olm
      uid: 496fbdad-3e80-446d-96fe-0b7f6462fafb
    healthy: true
    lastUpdated: "2026-12-25T17:33:16Z"
  - catalogSourceRef:
      apiVersion: operators.coreos.com/v1alpha1
      kind: CatalogSource
      name: served
      namespace: first-olm
      uid: 9b2c88cb-fce3-42fe-9122-80c87589da70
    healthy: true
    lastUpdated: "2026-12-25T17:33:16Z"
  conditions:
  - lastTransitionTime: "2026-12-25T17:33:16Z"
    message: every visible catalog is healthy
    reason: AllCatalogSourcesHealthy
    status: "False"
    type: CatalogSourcesUnhealthy
  currentCSV: panel.v1
  installPlanRef:
    apiVersion: operators.coreos.com/v1alpha1
    kind: InstallPlan
    name: install-2a599d4c4ee79a41
    namespace: first-shop
  lastUpdated: "2026-12-25T17:33:16Z"
  state: UpgradePending
---
apiVersion: operators.coreos.com/v1alpha1
kind: Subscription
metadata:
  annotations:
    bulkhead/version-range: <2.0.0
  creationTimestamp: "2026-12-25T17:33:14Z"
  generation: 1
  name: pinned
  namespace: first-shop
  uid: f8d3761a-20aa-485c-a85a-20b0d9efc4df
spec:
  name: pinned
  source: served
  sourceNamespace: first-olm
status:
  catalogHealth:
  - catalogSourceRef:
      apiVersion: operators.coreos.com/v1alpha1
      kind: CatalogSource
      name: inline
      namespace: first-olm
      uid: 496fbdad-3e80-446d-96fe-0b7f6462fafb
    healthy: true
    lastUpdated: "2026-12-25T17:33:16Z"
  - catalogSourceRef:
      apiVersion: operators.coreos.com/v1alpha1
      kind: CatalogSource
      name: served
      namespace: first-olm
      uid: 9b2c88cb-fce3-42fe-9122-80c87589da70
    healthy: true
    lastUpdated: "2026-12-25T17:33:16Z"
  conditions:
  - lastTransitionTime: "2026-12-25T17:33:16Z"
    message: every visible catalog is healthy
    reason: AllCatalogSourcesHealthy
    status: "False"
    type: CatalogSourcesUnhealthy
  - lastTransitionTime: "2026-12-25T17:33:16Z"
    message: 'cannot upgrade pinned 1.0.0: channel stable of first-olm/served offers
      pinned 2.0.0, outside the version range <2.0.0; widen the range'
    reason: OutOfRange
    status: "True"
    type: UpgradeHeld
  currentCSV: pinned.v1
  installedCSV: pinned.v1
  lastUpdated: "2026-12-25T17:33:16Z"
  state: AtLatestKnown
---
apiVersion: operators.coreos.com/v1alpha1
kind: Subscription
metadata:
  creationTimestamp: "2026-12-25T17:33:14Z"
  generation: 1
  name: scale
  namespace: first-shop
  uid: ee232215-338b-481e-85b3-51c7482dffaa
spec:
  installPlanApproval: Manual
  name: scale
  source: served
  sourceNamespace: first-olm
status:
  catalogHealth:
  - catalogSourceRef:
      apiVersion: operators.coreos.com/v1alpha1
      kind: CatalogSource
      name: inline
      namespace: first-olm
      uid: 496fbdad-3e80-446d-96fe-0b7f6462fafb
    healthy: true
    lastUpdated: "2026-12-25T17:33:16Z"
  - catalogSourceRef:
      apiVersion: operators.coreos.com/v1alpha1
      kind: CatalogSource
      name: served
      namespace: first-olm
      uid: 9b2c88cb-fce3-42fe-9122-80c87589da70
    healthy: true
    lastUpdated: "2026-12-25T17:33:16Z"
  conditions:
  - lastTransitionTime: "2026-12-25T17:33:16Z"
    message: every visible catalog is healthy
    reason: AllCatalogSourcesHealthy
    status: "False"
    type: CatalogSourcesUnhealthy
  currentCSV: scale.v1
  installPlanRef:
    apiVersion: operators.coreos.com/v1alpha1
    kind: InstallPlan
    name: install-af8c4dc49b009926
    namespace: first-shop
  lastUpdated: "2026-12-25T17:33:16Z"
  state: UpgradePending
---
apiVersion: operators.coreos.com/v1alpha1
kind: Subscription
metadata:
  creationTimestamp: "2026-12-25T17:33:14Z"
  generation: 1
  name: till
  namespace: first-shop
  uid: 7ac2af2c-f2d6-4c85-9ca2-c5e3063693f9
spec:
  installPlanApproval: Manual
  name: till
  source: served
  sourceNamespace: first-olm
status:
  catalogHealth:
  - catalogSourceRef:
      apiVersion: operators.coreos.com/v1alpha1
      kind: CatalogSource
      name: inline
      namespace: first-olm
      uid: 496fbdad-3e80-446d-96fe-0b7f6462fafb
    healthy: true
    lastUpdated: "2026-12-25T17:33:16Z"
  - catalogSourceRef:
      apiVersion: operators.coreos.com/v1alpha1
      kind: CatalogSource
      name: served
      namespace: first-olm
      uid: 9b2c88cb-fce3-42fe-9122-80c87589da70
    healthy: true
    lastUpdated: "2026-12-25T17:33:16Z"
  conditions:
  - lastTransitionTime: "2026-12-25T17:33:16Z"
    message: every visible catalog is healthy
    reason: AllCatalogSourcesHealthy
    status: "False"
    type: CatalogSourcesUnhealthy
  currentCSV: till.v1
  installPlanRef:
    apiVersion: operators.coreos.com/v1alpha1
    kind: InstallPlan
    name: install-ea9422bb512f42f2
    namespace: first-shop
  lastUpdated: "2026-12-25T17:33:16Z"
  state: UpgradePending
---
apiVersion: operators.coreos.com/v1alpha1
kind: Subscription
metadata:
  creationTimestamp: "2026-12-25T17:33:14Z"
  generation: 1
  name: typo
  namespace: first-shop
  uid: eea05247-7a6a-45b6-858d-4913b8019cbf
spec:
  name: typo
  source: served
  sourceNamespace: first-olm
status:
  catalogHealth:
  - catalogSourceRef:
      apiVersion: operators.coreos.com/v1alpha1
      kind: CatalogSource
      name: inline
      namespace: first-olm
      uid: 496fbdad-3e80-446d-96fe-0b7f6462fafb
    healthy: true
    lastUpdated: "2026-12-25T17:33:16Z"
  - catalogSourceRef:
      apiVersion: operators.coreos.com/v1alpha1
      kind: CatalogSource
      name: served
      namespace: first-olm
      uid: 9b2c88cb-fce3-42fe-9122-80c87589da70
    healthy: true
    lastUpdated: "2026-12-25T17:33:16Z"
  conditions:
  - lastTransitionTime: "2026-12-25T17:33:16Z"
    message: every visible catalog is healthy
    reason: AllCatalogSourcesHealthy
    status: "False"
    type: CatalogSourcesUnhealthy
  - lastTransitionTime: "2026-12-25T17:33:16Z"
    message: 'cannot install typo: catalog first-olm/served has no such package; check
      spec.name and spec.source'
    reason: ConstraintsNotSatisfiable
    status: "True"
    type: ResolutionFailed
  lastUpdated: "2026-12-25T17:33:16Z"
---
apiVersion: operators.coreos.com/v1alpha1
kind: Subscription
metadata:
  annotations:
    olm.generated-by: install-ea9422bb512f42f2
  creationTimestamp: "2026-12-25T17:33:16Z"
  generation: 1
  labels:
    bulkhead/managed: "true"
    olm.managed: "true"
  name: vault-stable-served-first-olm
  namespace: first-shop
  uid: 98a66fa6-4b43-490f-9312-15f43fbb6836
spec:
  channel: stable
  installPlanApproval: Automatic
  name: vault
  source: served
  sourceNamespace: first-olm
  startingCSV: vault.v1
status:
  catalogHealth:
  - catalogSourceRef:
      apiVersion: operators.coreos.com/v1alpha1
      kind: CatalogSource
      name: inline
      namespace: first-olm
      uid: 496fbdad-3e80-446d-96fe-0b7f6462fafb
    healthy: true
    lastUpdated: "2026-12-25T17:33:16Z"
  - catalogSourceRef:
      apiVersion: operators.coreos.com/v1alpha1
      kind: CatalogSource
      name: served
      namespace: first-olm
      uid: 9b2c88cb-fce3-42fe-9122-80c87589da70
    healthy: true
    lastUpdated: "2026-12-25T17:33:16Z"
  conditions:
  - lastTransitionTime: "2026-12-25T17:33:16Z"
    message: every visible catalog is healthy
    reason: AllCatalogSourcesHealthy
    status: "False"
    type: CatalogSourcesUnhealthy
  currentCSV: vault.v1
  installPlanRef:
    apiVersion: operators.coreos.com/v1alpha1
    kind: InstallPlan
    name: install-ea9422bb512f42f2
    namespace: first-shop
  lastUpdated: "2026-12-25T17:33:16Z"
  state: UpgradePending
---
apiVersion: operators.coreos.com/v1alpha1
kind: InstallPlan
metadata:
  annotations:
    bulkhead/changes: 71a61c96e07c44af
  creationTimestamp: "2026-12-25T17:33:16Z"
  generation: 1
  labels:
    bulkhead/managed: "true"
  name: install-0777b4ecdde2a282
  namespace: first-shop
  ownerReferences:
  - apiVersion: operators.coreos.com/v1alpha1
    kind: Subscription
    name: gauge
    uid: e69bd051-2ce7-429e-97b4-52f0ef877f33
  uid: 83b96279-4eb3-4620-aec6-9aa33d6995a0
spec:
  approval: Automatic
  approved: true
  clusterServiceVersionNames:
  - gauge.v2
status:
  bundleLookups:
  - catalogSourceRef:
      name: served
      namespace: first-olm
    conditions:
    - reason: BundleNotUnpacked
      status: "True"
      type: BundleLookupNotPersisted
    - reason: JobNotStarted
      status: "True"
      type: BundleLookupPending
    identifier: gauge.v2
    path: example.com/gauge:v2
    properties: '{"properties":[{"type":"olm.package","value":{"packageName":"gauge","version":"2.0.0"}},{"type":"olm.gvk","value":{"group":"example.com","kind":"Gauge","version":"v1"}}]}'
    replaces: gauge.v1
  catalogSources:
  - served
  phase: Installing
---
apiVersion: operators.coreos.com/v1alpha1
kind: InstallPlan
metadata:
  annotations:
    bulkhead/changes: 6c6f8b27ad1e8146
  creationTimestamp: "2026-12-25T17:33:16Z"
  generation: 1
  labels:
    bulkhead/managed: "true"
  name: install-2a599d4c4ee79a41
  namespace: first-shop
  ownerReferences:
  - apiVersion: operators.coreos.com/v1alpha1
    kind: Subscription
    name: panel
    uid: 84a6287c-9cf2-4f5e-91d9-768f69c98380
  uid: e871a240-9d99-4664-8be1-c0b3e32aa732
spec:
  approval: Manual
  approved: false
  clusterServiceVersionNames:
  - panel.v1
status:
  catalogSources:
  - inline
  phase: RequiresApproval
  plan:
  - resolving: panel.v1
    resource:
      group: operators.coreos.com
      kind: ClusterServiceVersion
      manifest: '{"apiVersion":"operators.coreos.com/v1alpha1","kind":"ClusterServiceVersion","metadata":{"annotations":{"operatorframework.io/properties":"{\"properties\":[{\"type\":\"olm.package\",\"value\":{\"packageName\":\"panel\",\"version\":\"1.0.0\"}}]}"},"name":"panel.v1","namespace":"first-shop"},"spec":{"displayName":"Panel","install":{"strategy":"deployment"},"replaces":"","version":"1.0.0"}}'
      name: panel.v1
      sourceName: inline
      sourceNamespace: first-olm
      version: v1alpha1
    status: Unknown
---
apiVersion: operators.coreos.com/v1alpha1
kind: InstallPlan
metadata:
  annotations:
    bulkhead/changes: 2125d04b531061a5,9a794ab4a81534f7
  creationTimestamp: "2026-12-25T17:33:16Z"
  generation: 1
  labels:
    bulkhead/managed: "true"
  name: install-5c3da842fa513aa2
  namespace: first-shop
  ownerReferences:
  - apiVersion: operators.coreos.com/v1alpha1
    kind: Subscription
    name: cart
    uid: 02eb90ad-6dfc-468b-adef-b7021d3b82ce
  uid: 81485a51-2b16-4b83-b7c7-bae43e9c62b0
spec:
  approval: Manual
  approved: false
  clusterServiceVersionNames:
  - store.v1
  - cart.v1
status:
  bundleLookups:
  - catalogSourceRef:
      name: served
      namespace: first-olm
    conditions:
    - reason: BundleNotUnpacked
      status: "True"
      type: BundleLookupNotPersisted
    - reason: JobNotStarted
      status: "True"
      type: BundleLookupPending
    identifier: store.v1
    path: example.com/store:v1
    properties: '{"properties":[{"type":"olm.package","value":{"packageName":"store","version":"1.0.0"}},{"type":"olm.gvk","value":{"group":"example.com","kind":"Store","version":"v1"}}]}'
    replaces: ""
  - catalogSourceRef:
      name: served
      namespace: first-olm
    conditions:
    - reason: BundleNotUnpacked
      status: "True"
      type: BundleLookupNotPersisted
    - reason: JobNotStarted
      status: "True"
      type: BundleLookupPending
    identifier: cart.v1
    path: example.com/cart:v1
    properties: '{"properties":[{"type":"olm.package","value":{"packageName":"cart","version":"1.0.0"}},{"type":"olm.gvk","value":{"group":"example.com","kind":"Cart","version":"v1"}},{"type":"olm.package.required","value":{"packageName":"store","versionRange":"\u003e=1.0.0"}}]}'
    replaces: ""
  catalogSources:
  - served
  phase: RequiresApproval
  plan:
  - resolving: store.v1
    resource:
      group: operators.coreos.com
      kind: Subscription
      manifest: '{"kind":"Subscription","apiVersion":"operators.coreos.com/v1alpha1","metadata":{"name":"store-stable-served-first-olm","namespace":"first-shop","labels":{"bulkhead/managed":"true","olm.managed":"true"},"annotations":{"olm.generated-by":"install-5c3da842fa513aa2"}},"spec":{"source":"served","sourceNamespace":"first-olm","name":"store","channel":"stable","startingCSV":"store.v1","installPlanApproval":"Automatic"},"status":{"lastUpdated":null}}'
      name: store-stable-served-first-olm
      sourceName: served
      sourceNamespace: first-olm
      version: v1alpha1
    status: Unknown
---
apiVersion: operators.coreos.com/v1alpha1
kind: InstallPlan
metadata:
  annotations:
    bulkhead/changes: 6959098b7ec1e66f
  creationTimestamp: "2026-12-25T17:33:16Z"
  generation: 2
  labels:
    bulkhead/managed: "true"
  name: install-af8c4dc49b009926
  namespace: first-shop
  ownerReferences:
  - apiVersion: operators.coreos.com/v1alpha1
    kind: Subscription
    name: scale
    uid: ee232215-338b-481e-85b3-51c7482dffaa
  uid: 057af8b6-7246-4315-bbad-53d1e735b654
spec:
  approval: Manual
  approved: true
  clusterServiceVersionNames:
  - scale.v1
status:
  catalogSources:
  - served
  phase: RequiresApproval
  plan:
  - resolving: scale.v1
    resource:
      group: operators.coreos.com
      kind: ClusterServiceVersion
      manifest: '{"apiVersion":"operators.coreos.com/v1alpha1","kind":"ClusterServiceVersion","metadata":{"annotations":{"operatorframework.io/properties":"{\"properties\":[{\"type\":\"olm.package\",\"value\":{\"packageName\":\"scale\",\"version\":\"1.0.0\"}},{\"type\":\"olm.gvk\",\"value\":{\"group\":\"example.com\",\"kind\":\"Scale\",\"version\":\"v1\"}}]}"},"name":"scale.v1","namespace":"first-shop"},"spec":{"displayName":"scale","install":{"strategy":"deployment"},"replaces":"","version":"1.0.0"}}'
      name: scale.v1
      sourceName: served
      sourceNamespace: first-olm
      version: v1alpha1
    status: Unknown
  - resolving: scale.v1
    resource:
      group: ""
      kind: Secret
      manifest: '{"apiVersion":"v1","kind":"Secret","metadata":{"name":"scale"}}'
      name: scale
      sourceName: served
      sourceNamespace: first-olm
      version: v1
    status: Unknown
---
apiVersion: operators.coreos.com/v1alpha1
kind: InstallPlan
metadata:
  annotations:
    bulkhead/changes: d25b91d0f26975c9
  creationTimestamp: "2026-12-25T17:33:16Z"
  generation: 2
  labels:
    bulkhead/managed: "true"
  name: install-b821cd5d851c12a3
  namespace: first-shop
  ownerReferences:
  - apiVersion: operators.coreos.com/v1alpha1
    kind: Subscription
    name: ledger
    uid: 41c15eb7-b44b-49fc-880d-03b4aa292788
  uid: 05b00323-b4b0-4c29-bc4a-cf35a8c53516
spec:
  approval: Manual
  approved: true
  clusterServiceVersionNames:
  - ledger.v1
status:
  catalogSources:
  - inline
  phase: RequiresApproval
  plan:
  - resolving: ledger.v1
    resource:
      group: operators.coreos.com
      kind: ClusterServiceVersion
      manifest: '{"apiVersion":"operators.coreos.com/v1alpha1","kind":"ClusterServiceVersion","metadata":{"annotations":{"operatorframework.io/properties":"{\"properties\":[{\"type\":\"olm.package\",\"value\":{\"packageName\":\"ledger\",\"version\":\"1.0.0\"}},{\"type\":\"olm.gvk\",\"value\":{\"group\":\"example.com\",\"kind\":\"Ledger\",\"version\":\"v1\"}}]}"},"name":"ledger.v1","namespace":"first-shop"},"spec":{"customresourcedefinitions":{"owned":[{"kind":"Ledger","name":"ledgers.example.com","version":"v1"}]},"displayName":"Ledger","install":{"spec":{"deployments":[],"permissions":[{"rules":[{"apiGroups":[""],"resources":["pods"],"verbs":["get"]}],"serviceAccountName":"ledger"}]},"strategy":"deployment"},"installModes":[{"supported":true,"type":"AllNamespaces"}],"minKubeVersion":"1.20.0","relatedImages":[{"image":"example.com/ledger:v1","name":"operator"}],"replaces":"","version":"1.0.0"}}'
      name: ledger.v1
      sourceName: inline
      sourceNamespace: first-olm
      version: v1alpha1
    status: Unknown
  - resolving: ledger.v1
    resource:
      group: apiextensions.k8s.io
      kind: CustomResourceDefinition
      manifest: '{"apiVersion":"apiextensions.k8s.io/v1","kind":"CustomResourceDefinition","metadata":{"name":"ledgers.example.com"},"spec":{"group":"example.com","names":{"kind":"Ledger","plural":"ledgers"},"scope":"Namespaced","versions":[{"name":"v1","served":true,"storage":true}]}}'
      name: ledgers.example.com
      sourceName: inline
      sourceNamespace: first-olm
      version: v1
    status: Unknown
---
apiVersion: operators.coreos.com/v1alpha1
kind: InstallPlan
metadata:
  annotations:
    bulkhead/changes: 8812883c5dff5017,89fda12a74655290
  creationTimestamp: "2026-12-25T17:33:16Z"
  generation: 2
  labels:
    bulkhead/managed: "true"
  name: install-ea9422bb512f42f2
  namespace: first-shop
  ownerReferences:
  - apiVersion: operators.coreos.com/v1alpha1
    kind: Subscription
    name: till
    uid: 7ac2af2c-f2d6-4c85-9ca2-c5e3063693f9
  uid: 95e4982f-5cb5-47ac-9d07-730832e3fb8f
spec:
  approval: Manual
  approved: true
  clusterServiceVersionNames:
  - vault.v1
  - till.v1
status:
  bundleLookups:
  - catalogSourceRef:
      name: served
      namespace: first-olm
    conditions:
    - reason: BundleNotUnpacked
      status: "True"
      type: BundleLookupNotPersisted
    - reason: JobNotStarted
      status: "True"
      type: BundleLookupPending
    identifier: vault.v1
    path: example.com/vault:v1
    properties: '{"properties":[{"type":"olm.package","value":{"packageName":"vault","version":"1.0.0"}},{"type":"olm.gvk","value":{"group":"example.com","kind":"Vault","version":"v1"}}]}'
    replaces: ""
  - catalogSourceRef:
      name: served
      namespace: first-olm
    conditions:
    - reason: BundleNotUnpacked
      status: "True"
      type: BundleLookupNotPersisted
    - reason: JobNotStarted
      status: "True"
      type: BundleLookupPending
    identifier: till.v1
    path: example.com/till:v1
    properties: '{"properties":[{"type":"olm.package","value":{"packageName":"till","version":"1.0.0"}},{"type":"olm.gvk","value":{"group":"example.com","kind":"Till","version":"v1"}},{"type":"olm.gvk.required","value":{"group":"example.com","kind":"Vault","version":"v1"}}]}'
    replaces: ""
  catalogSources:
  - served
  phase: RequiresApproval
  plan:
  - resolving: vault.v1
    resource:
      group: operators.coreos.com
      kind: Subscription
      manifest: '{"kind":"Subscription","apiVersion":"operators.coreos.com/v1alpha1","metadata":{"name":"vault-stable-served-first-olm","namespace":"first-shop","labels":{"bulkhead/managed":"true","olm.managed":"true"},"annotations":{"olm.generated-by":"install-ea9422bb512f42f2"}},"spec":{"source":"served","sourceNamespace":"first-olm","name":"vault","channel":"stable","startingCSV":"vault.v1","installPlanApproval":"Automatic"},"status":{"lastUpdated":null}}'
      name: vault-stable-served-first-olm
      sourceName: served
      sourceNamespace: first-olm
      version: v1alpha1
    status: Unknown
