# What the second release's controller left on an API server, given the first release's catalog.yaml, once
# the plan of till was approved. Clusters hold such objects: never record them again.
apiVersion: operators.coreos.com/v1alpha1
kind: CatalogSource
metadata:
  name: served
  namespace: second-olm
spec:
  address: 127.0.0.1:34647
  sourceType: grpc
status:
  connectionState:
    lastConnect: "2026-12-30T07:04:10Z"
    lastObservedState: READY
---
apiVersion: operators.coreos.com/v1alpha1
kind: Subscription
metadata:
  name: absent
  namespace: second-shop
spec:
  name: absent
  source: served
  sourceNamespace: second-olm
status:
  catalogHealth:
  - catalogSourceRef:
      apiVersion: operators.coreos.com/v1alpha1
      kind: CatalogSource
      name: served
      namespace: second-olm
      uid: 14ffef6b-9d44-4dca-9e39-78a1e3136fe0
    healthy: true
    lastUpdated: "2026-12-30T07:04:10Z"
  conditions:
  - lastTransitionTime: "2026-12-30T07:04:10Z"
    message: every visible catalog is healthy
    reason: AllCatalogSourcesHealthy
    status: "False"
    type: CatalogSourcesUnhealthy
  - lastTransitionTime: "2026-12-30T07:04:10Z"
    message: 'cannot install absent: catalog second-olm/served has no such package;
      check spec.name and spec.source'
    reason: ConstraintsNotSatisfiable
    status: "True"
    type: ResolutionFailed
  lastUpdated: "2026-12-30T07:04:10Z"
---
apiVersion: operators.coreos.com/v1alpha1
kind: Subscription
metadata:
  name: cart
  namespace: second-shop
spec:
  installPlanApproval: Manual
  name: cart
  source: served
  sourceNamespace: second-olm
status:
  catalogHealth:
  - catalogSourceRef:
      apiVersion: operators.coreos.com/v1alpha1
      kind: CatalogSource
      name: served
      namespace: second-olm
      uid: 14ffef6b-9d44-4dca-9e39-78a1e3136fe0
    healthy: true
    lastUpdated: "2026-12-30T07:04:10Z"
  conditions:
  - lastTransitionTime: "2026-12-30T07:04:10Z"
    reason: RequiresApproval
    status: "True"
    type: InstallPlanPending
  - lastTransitionTime: "2026-12-30T07:04:10Z"
    message: every visible catalog is healthy
    reason: AllCatalogSourcesHealthy
    status: "False"
    type: CatalogSourcesUnhealthy
  currentCSV: cart.v1
  installPlanGeneration: 1
  installPlanRef:
    apiVersion: operators.coreos.com/v1alpha1
    kind: InstallPlan
    name: install-d6fdffc2f88069fe
    namespace: second-shop
    uid: eb5210e7-bfd6-4ff5-acbb-e5779e6a822b
  installplan:
    apiVersion: operators.coreos.com/v1alpha1
    kind: InstallPlan
    name: install-d6fdffc2f88069fe
    uuid: eb5210e7-bfd6-4ff5-acbb-e5779e6a822b
  lastUpdated: "2026-12-30T07:04:10Z"
  state: UpgradePending
---
apiVersion: operators.coreos.com/v1alpha1
kind: Subscription
metadata:
  name: gauge
  namespace: second-shop
spec:
  name: gauge
  source: served
  sourceNamespace: second-olm
status:
  catalogHealth:
  - catalogSourceRef:
      apiVersion: operators.coreos.com/v1alpha1
      kind: CatalogSource
      name: served
      namespace: second-olm
      uid: 14ffef6b-9d44-4dca-9e39-78a1e3136fe0
    healthy: true
    lastUpdated: "2026-12-30T07:04:10Z"
  conditions:
  - lastTransitionTime: "2026-12-30T07:04:10Z"
    reason: Installing
    status: "True"
    type: InstallPlanPending
  - lastTransitionTime: "2026-12-30T07:04:10Z"
    message: every visible catalog is healthy
    reason: AllCatalogSourcesHealthy
    status: "False"
    type: CatalogSourcesUnhealthy
  - lastTransitionTime: "2026-12-30T07:04:10Z"
    message: 'olm.package/gauge: use panel'
    reason: Deprecated
    status: "True"
    type: Deprecated
  - lastTransitionTime: "2026-12-30T07:04:10Z"
    message: 'olm.package/gauge: use panel'
    reason: Deprecated
    status: "True"
    type: PackageDeprecated
  currentCSV: gauge.v2
  installPlanGeneration: 1
  installPlanRef:
    apiVersion: operators.coreos.com/v1alpha1
    kind: InstallPlan
    name: install-cdda74248cc83c9d
    namespace: second-shop
    uid: 3c4c2455-be10-460a-ba20-b2b12b93729a
  installplan:
    apiVersion: operators.coreos.com/v1alpha1
    kind: InstallPlan
    name: install-cdda74248cc83c9d
    uuid: 3c4c2455-be10-460a-ba20-b2b12b93729a
  lastUpdated: "2026-12-30T07:04:10Z"
  state: UpgradePending
---
apiVersion: operators.coreos.com/v1alpha1
kind: Subscription
metadata:
  name: till
  namespace: second-shop
spec:
  installPlanApproval: Manual
  name: till
  source: served
  sourceNamespace: second-olm
status:
  catalogHealth:
  - catalogSourceRef:
      apiVersion: operators.coreos.com/v1alpha1
      kind: CatalogSource
      name: served
      namespace: second-olm
      uid: 14ffef6b-9d44-4dca-9e39-78a1e3136fe0
    healthy: true
    lastUpdated: "2026-12-30T07:04:10Z"
  conditions:
  - lastTransitionTime: "2026-12-30T07:04:10Z"
    reason: RequiresApproval
    status: "True"
    type: InstallPlanPending
  - lastTransitionTime: "2026-12-30T07:04:10Z"
    message: every visible catalog is healthy
    reason: AllCatalogSourcesHealthy
    status: "False"
    type: CatalogSourcesUnhealthy
  currentCSV: till.v1
  installPlanGeneration: 1
  installPlanRef:
    apiVersion: operators.coreos.com/v1alpha1
    kind: InstallPlan
    name: install-5bac13de32035e07
    namespace: second-shop
    uid: 1cd619da-add3-486c-baf0-224df472330f
  installplan:
    apiVersion: operators.coreos.com/v1alpha1
    kind: InstallPlan
    name: install-5bac13de32035e07
    uuid: 1cd619da-add3-486c-baf0-224df472330f
  lastUpdated: "2026-12-30T07:04:10Z"
  state: UpgradePending
---
apiVersion: operators.coreos.com/v1alpha1
kind: Subscription
metadata:
  annotations:
    olm.generated-by: install-5bac13de32035e07
  labels:
    bulkhead/managed: "true"
    olm.managed: "true"
  name: vault-stable-served-second-olm
  namespace: second-shop
spec:
  channel: stable
  installPlanApproval: Automatic
  name: vault
  source: served
  sourceNamespace: second-olm
  startingCSV: vault.v1
status:
  catalogHealth:
  - catalogSourceRef:
      apiVersion: operators.coreos.com/v1alpha1
      kind: CatalogSource
      name: served
      namespace: second-olm
      uid: 14ffef6b-9d44-4dca-9e39-78a1e3136fe0
    healthy: true
    lastUpdated: "2026-12-30T07:04:10Z"
  conditions:
  - lastTransitionTime: "2026-12-30T07:04:10Z"
    reason: RequiresApproval
    status: "True"
    type: InstallPlanPending
  - lastTransitionTime: "2026-12-30T07:04:10Z"
    message: every visible catalog is healthy
    reason: AllCatalogSourcesHealthy
    status: "False"
    type: CatalogSourcesUnhealthy
  currentCSV: vault.v1
  installPlanGeneration: 1
  installPlanRef:
    apiVersion: operators.coreos.com/v1alpha1
    kind: InstallPlan
    name: install-5bac13de32035e07
    namespace: second-shop
    uid: 1cd619da-add3-486c-baf0-224df472330f
  installplan:
    apiVersion: operators.coreos.com/v1alpha1
    kind: InstallPlan
    name: install-5bac13de32035e07
    uuid: 1cd619da-add3-486c-baf0-224df472330f
  lastUpdated: "2026-12-30T07:04:10Z"
  state: UpgradePending
---
apiVersion: operators.coreos.com/v1alpha1
kind: InstallPlan
metadata:
  annotations:
    bulkhead/changes: dd84b9996ba710e7,fe9301d45b3f4921
  labels:
    bulkhead/managed: "true"
  name: install-5bac13de32035e07
  namespace: second-shop
  ownerReferences:
  - apiVersion: operators.coreos.com/v1alpha1
    kind: Subscription
    name: till
    uid: a823e319-6592-4c0e-89fa-f2ec5fdf251a
spec:
  approval: Manual
  approved: true
  clusterServiceVersionNames:
  - vault.v1
  - till.v1
  generation: 1
status:
  bundleLookups:
  - catalogSourceRef:
      name: served
      namespace: second-olm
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
      namespace: second-olm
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
      manifest: '{"kind":"Subscription","apiVersion":"operators.coreos.com/v1alpha1","metadata":{"name":"vault-stable-served-second-olm","namespace":"second-shop","labels":{"bulkhead/managed":"true","olm.managed":"true"},"annotations":{"olm.generated-by":"install-5bac13de32035e07"}},"spec":{"source":"served","sourceNamespace":"second-olm","name":"vault","channel":"stable","startingCSV":"vault.v1","installPlanApproval":"Automatic"},"status":{"lastUpdated":null}}'
      name: vault-stable-served-second-olm
      sourceName: served
      sourceNamespace: second-olm
      version: v1alpha1
    status: Unknown
---
apiVersion: operators.coreos.com/v1alpha1
kind: InstallPlan
metadata:
  annotations:
    bulkhead/changes: eb679134700c884b
  labels:
    bulkhead/managed: "true"
  name: install-cdda74248cc83c9d
  namespace: second-shop
  ownerReferences:
  - apiVersion: operators.coreos.com/v1alpha1
    kind: Subscription
    name: gauge
    uid: acdb7c66-ee9b-4b32-b08c-ed92bd6e13c9
spec:
  approval: Automatic
  approved: true
  clusterServiceVersionNames:
  - gauge.v2
  generation: 1
status:
  bundleLookups:
  - catalogSourceRef:
      name: served
      namespace: second-olm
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
    bulkhead/changes: 4fb8e917cd7f0e44,81d5c023c838414e
  labels:
    bulkhead/managed: "true"
  name: install-d6fdffc2f88069fe
  namespace: second-shop
  ownerReferences:
  - apiVersion: operators.coreos.com/v1alpha1
    kind: Subscription
    name: cart
    uid: a369c71d-10d8-483c-b08c-4be738f95bca
spec:
  approval: Manual
  approved: false
  clusterServiceVersionNames:
  - store.v1
  - cart.v1
  generation: 1
status:
  bundleLookups:
  - catalogSourceRef:
      name: served
      namespace: second-olm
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
      namespace: second-olm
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
      manifest: '{"kind":"Subscription","apiVersion":"operators.coreos.com/v1alpha1","metadata":{"name":"store-stable-served-second-olm","namespace":"second-shop","labels":{"bulkhead/managed":"true","olm.managed":"true"},"annotations":{"olm.generated-by":"install-d6fdffc2f88069fe"}},"spec":{"source":"served","sourceNamespace":"second-olm","name":"store","channel":"stable","startingCSV":"store.v1","installPlanApproval":"Automatic"},"status":{"lastUpdated":null}}'
      name: store-stable-served-second-olm
      sourceName: served
      sourceNamespace: second-olm
      version: v1alpha1
    status: Unknown
