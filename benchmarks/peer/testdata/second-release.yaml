# What OLM left on an API server with the second release inside it: the upgrade of pinned and the install
# of x await approval. The CSV's status is left out.
# Clusters hold such objects: never record them again.
apiVersion: operators.coreos.com/v1alpha1
kind: CatalogSource
metadata:
  name: main
  namespace: second-fork
spec:
  address: 127.0.0.1:32777
  icon:
    base64data: ""
    mediatype: ""
  sourceType: grpc
  updateStrategy:
    registryPoll:
      interval: 1s
status:
  connectionState:
    address: 127.0.0.1:32777
    lastConnect: "2026-12-30T07:04:49Z"
    lastObservedState: READY
  registryService:
    createdAt: "2026-12-30T07:04:49Z"
    protocol: grpc
---
apiVersion: operators.coreos.com/v1alpha1
kind: ClusterServiceVersion
metadata:
  annotations:
    olm.operatorGroup: group
    olm.operatorNamespace: second-fork
    olm.targetNamespaces: second-fork
    operatorframework.io/properties: '{"properties":[{"type":"olm.package","value":{"packageName":"pinned","version":"1.0.0"}}]}'
  finalizers:
  - operators.coreos.com/csv-cleanup
  labels:
    olm.managed: "true"
  name: pinned.v1.0.0
  namespace: second-fork
spec:
  apiservicedefinitions: {}
  cleanup:
    enabled: false
  customresourcedefinitions: {}
  displayName: pinned
  install:
    spec:
      deployments: []
    strategy: deployment
  installModes:
  - supported: true
    type: OwnNamespace
  - supported: true
    type: SingleNamespace
  - supported: true
    type: MultiNamespace
  - supported: true
    type: AllNamespaces
  provider: {}
  version: 1.0.0
---
apiVersion: operators.coreos.com/v1alpha1
kind: Subscription
metadata:
  name: absent
  namespace: second-fork
spec:
  channel: stable
  name: absent
  source: main
  sourceNamespace: second-fork
status:
  catalogHealth:
  - catalogSourceRef:
      apiVersion: operators.coreos.com/v1alpha1
      kind: CatalogSource
      name: main
      namespace: second-fork
      resourceVersion: "243"
      uid: ff4df463-ebf0-4e9f-88f4-e094cd189d96
    healthy: true
    lastUpdated: "2026-12-30T07:04:50Z"
  conditions:
  - lastTransitionTime: "2026-12-30T07:04:50Z"
    message: all available catalogsources are healthy
    reason: AllCatalogSourcesHealthy
    status: "False"
    type: CatalogSourcesUnhealthy
  - lastTransitionTime: "2026-12-30T07:04:50Z"
    message: 'cannot install absent: catalog second-fork/main has no such package;
      check spec.name and spec.source'
    reason: PackageNotFound
    status: "True"
    type: ResolutionBlocked
  lastUpdated: "2026-12-30T07:04:50Z"
---
apiVersion: operators.coreos.com/v1alpha1
kind: Subscription
metadata:
  name: pinned
  namespace: second-fork
spec:
  channel: stable
  installPlanApproval: Manual
  name: pinned
  source: main
  sourceNamespace: second-fork
  startingCSV: pinned.v1.0.0
status:
  catalogHealth:
  - catalogSourceRef:
      apiVersion: operators.coreos.com/v1alpha1
      kind: CatalogSource
      name: main
      namespace: second-fork
      resourceVersion: "241"
      uid: ff4df463-ebf0-4e9f-88f4-e094cd189d96
    healthy: true
    lastUpdated: "2026-12-30T07:04:49Z"
  conditions:
  - lastTransitionTime: "2026-12-30T07:04:49Z"
    message: all available catalogsources are healthy
    reason: AllCatalogSourcesHealthy
    status: "False"
    type: CatalogSourcesUnhealthy
  - lastTransitionTime: "2026-12-30T07:04:49Z"
    reason: RequiresApproval
    status: "True"
    type: InstallPlanPending
  currentCSV: pinned.v2.0.0
  installPlanGeneration: 2
  installPlanRef:
    apiVersion: operators.coreos.com/v1alpha1
    kind: InstallPlan
    name: install-d7ff7
    namespace: second-fork
    resourceVersion: "266"
    uid: 99d13a90-bf3c-4224-87af-bb7788e9821a
  installedCSV: pinned.v1.0.0
  installplan:
    apiVersion: operators.coreos.com/v1alpha1
    kind: InstallPlan
    name: install-d7ff7
    uuid: 99d13a90-bf3c-4224-87af-bb7788e9821a
  lastUpdated: "2026-12-30T07:04:49Z"
  state: UpgradePending
---
apiVersion: operators.coreos.com/v1alpha1
kind: Subscription
metadata:
  name: x
  namespace: second-fork
spec:
  channel: stable
  installPlanApproval: Manual
  name: x
  source: main
  sourceNamespace: second-fork
status:
  catalogHealth:
  - catalogSourceRef:
      apiVersion: operators.coreos.com/v1alpha1
      kind: CatalogSource
      name: main
      namespace: second-fork
      resourceVersion: "243"
      uid: ff4df463-ebf0-4e9f-88f4-e094cd189d96
    healthy: true
    lastUpdated: "2026-12-30T07:04:49Z"
  conditions:
  - lastTransitionTime: "2026-12-30T07:04:49Z"
    message: all available catalogsources are healthy
    reason: AllCatalogSourcesHealthy
    status: "False"
    type: CatalogSourcesUnhealthy
  - lastTransitionTime: "2026-12-30T07:04:50Z"
    reason: RequiresApproval
    status: "True"
    type: InstallPlanPending
  currentCSV: x.v1.0.0
  installPlanGeneration: 3
  installPlanRef:
    apiVersion: operators.coreos.com/v1alpha1
    kind: InstallPlan
    name: install-tl9zb
    namespace: second-fork
    resourceVersion: "273"
    uid: ce9022b5-3b4c-492f-9888-d5fbdd762c2f
  installplan:
    apiVersion: operators.coreos.com/v1alpha1
    kind: InstallPlan
    name: install-tl9zb
    uuid: ce9022b5-3b4c-492f-9888-d5fbdd762c2f
  lastUpdated: "2026-12-30T07:04:50Z"
  state: UpgradePending
---
apiVersion: operators.coreos.com/v1alpha1
kind: InstallPlan
metadata:
  generateName: install-
  name: install-58hmf
  namespace: second-fork
  ownerReferences:
  - apiVersion: operators.coreos.com/v1alpha1
    blockOwnerDeletion: false
    controller: false
    kind: Subscription
    name: pinned
    uid: 59fe00e1-1da2-406e-8a02-7d62b268fe86
spec:
  approval: Manual
  approved: true
  clusterServiceVersionNames:
  - pinned.v1.0.0
  generation: 1
status:
  catalogSources:
  - main
  conditions:
  - lastTransitionTime: "2026-12-30T07:04:49Z"
    lastUpdateTime: "2026-12-30T07:04:49Z"
    status: "True"
    type: Installed
  phase: Complete
  plan:
  - resolving: pinned.v1.0.0
    resource:
      group: operators.coreos.com
      kind: ClusterServiceVersion
      manifest: '{"apiVersion":"operators.coreos.com/v1alpha1","kind":"ClusterServiceVersion","metadata":{"annotations":{"operatorframework.io/properties":"{\"properties\":[{\"type\":\"olm.package\",\"value\":{\"packageName\":\"pinned\",\"version\":\"1.0.0\"}}]}"},"name":"pinned.v1.0.0","namespace":"second-fork"},"spec":{"apiservicedefinitions":{},"cleanup":{"enabled":false},"customresourcedefinitions":{},"displayName":"pinned","install":{"spec":{"deployments":[]},"strategy":"deployment"},"installModes":[{"supported":true,"type":"OwnNamespace"},{"supported":true,"type":"SingleNamespace"},{"supported":true,"type":"MultiNamespace"},{"supported":true,"type":"AllNamespaces"}],"provider":{},"replaces":"","version":"1.0.0"},"status":{"cleanup":{}}}'
      name: pinned.v1.0.0
      sourceName: main
      sourceNamespace: second-fork
      version: v1alpha1
    status: Created
  startTime: "2026-12-30T07:04:49Z"
---
apiVersion: operators.coreos.com/v1alpha1
kind: InstallPlan
metadata:
  generateName: install-
  name: install-d7ff7
  namespace: second-fork
  ownerReferences:
  - apiVersion: operators.coreos.com/v1alpha1
    blockOwnerDeletion: false
    controller: false
    kind: Subscription
    name: pinned
    uid: 59fe00e1-1da2-406e-8a02-7d62b268fe86
spec:
  approval: Manual
  approved: false
  clusterServiceVersionNames:
  - pinned.v2.0.0
  generation: 2
status:
  catalogSources:
  - main
  phase: RequiresApproval
  plan:
  - resolving: pinned.v2.0.0
    resource:
      group: operators.coreos.com
      kind: ClusterServiceVersion
      manifest: '{"apiVersion":"operators.coreos.com/v1alpha1","kind":"ClusterServiceVersion","metadata":{"annotations":{"operatorframework.io/properties":"{\"properties\":[{\"type\":\"olm.package\",\"value\":{\"packageName\":\"pinned\",\"version\":\"2.0.0\"}}]}"},"name":"pinned.v2.0.0","namespace":"second-fork"},"spec":{"apiservicedefinitions":{},"cleanup":{"enabled":false},"customresourcedefinitions":{},"displayName":"pinned","install":{"spec":{"deployments":[]},"strategy":"deployment"},"installModes":[{"supported":true,"type":"OwnNamespace"},{"supported":true,"type":"SingleNamespace"},{"supported":true,"type":"MultiNamespace"},{"supported":true,"type":"AllNamespaces"}],"provider":{},"replaces":"pinned.v1.0.0","version":"2.0.0"},"status":{"cleanup":{}}}'
      name: pinned.v2.0.0
      sourceName: main
      sourceNamespace: second-fork
      version: v1alpha1
    status: Unknown
---
apiVersion: operators.coreos.com/v1alpha1
kind: InstallPlan
metadata:
  generateName: install-
  name: install-tl9zb
  namespace: second-fork
  ownerReferences:
  - apiVersion: operators.coreos.com/v1alpha1
    blockOwnerDeletion: false
    controller: false
    kind: Subscription
    name: pinned
    uid: 59fe00e1-1da2-406e-8a02-7d62b268fe86
  - apiVersion: operators.coreos.com/v1alpha1
    blockOwnerDeletion: false
    controller: false
    kind: Subscription
    name: x
    uid: 3682d89f-1ab2-4746-b381-3f9e9a67ccbc
spec:
  approval: Manual
  approved: false
  clusterServiceVersionNames:
  - d.v1.0.0
  - x.v1.0.0
  generation: 3
status:
  catalogSources:
  - main
  phase: RequiresApproval
  plan:
  - resolving: d.v1.0.0
    resource:
      group: operators.coreos.com
      kind: ClusterServiceVersion
      manifest: '{"apiVersion":"operators.coreos.com/v1alpha1","kind":"ClusterServiceVersion","metadata":{"annotations":{"operatorframework.io/properties":"{\"properties\":[{\"type\":\"olm.package\",\"value\":{\"packageName\":\"d\",\"version\":\"1.0.0\"}}]}"},"name":"d.v1.0.0","namespace":"second-fork"},"spec":{"apiservicedefinitions":{},"cleanup":{"enabled":false},"customresourcedefinitions":{},"displayName":"d","install":{"spec":{"deployments":[]},"strategy":"deployment"},"installModes":[{"supported":true,"type":"OwnNamespace"},{"supported":true,"type":"SingleNamespace"},{"supported":true,"type":"MultiNamespace"},{"supported":true,"type":"AllNamespaces"}],"provider":{},"replaces":"","version":"1.0.0"},"status":{"cleanup":{}}}'
      name: d.v1.0.0
      sourceName: main
      sourceNamespace: second-fork
      version: v1alpha1
    status: Unknown
  - resolving: x.v1.0.0
    resource:
      group: operators.coreos.com
      kind: ClusterServiceVersion
      manifest: '{"apiVersion":"operators.coreos.com/v1alpha1","kind":"ClusterServiceVersion","metadata":{"annotations":{"operatorframework.io/properties":"{\"properties\":[{\"type\":\"olm.package\",\"value\":{\"packageName\":\"x\",\"version\":\"1.0.0\"}},{\"type\":\"olm.package.required\",\"value\":{\"packageName\":\"d\",\"versionRange\":\"\\u003e=0.0.0\"}}]}"},"name":"x.v1.0.0","namespace":"second-fork"},"spec":{"apiservicedefinitions":{},"cleanup":{"enabled":false},"customresourcedefinitions":{},"displayName":"x","install":{"spec":{"deployments":[]},"strategy":"deployment"},"installModes":[{"supported":true,"type":"OwnNamespace"},{"supported":true,"type":"SingleNamespace"},{"supported":true,"type":"MultiNamespace"},{"supported":true,"type":"AllNamespaces"}],"provider":{},"replaces":"","version":"1.0.0"},"status":{"cleanup":{}}}'
      name: x.v1.0.0
      sourceName: main
      sourceNamespace: second-fork
      version: v1alpha1
    status: Unknown
  - resolving: d.v1.0.0
    resource:
      group: operators.coreos.com
      kind: Subscription
      manifest: '{"kind":"Subscription","apiVersion":"operators.coreos.com/v1alpha1","metadata":{"name":"d-stable-main-second-fork","namespace":"second-fork"},"spec":{"source":"main","sourceNamespace":"second-fork","name":"d","channel":"stable","startingCSV":"d.v1.0.0","installPlanApproval":"Automatic"},"status":{"lastUpdated":null}}'
      name: d-stable-main-second-fork
      sourceName: main
      sourceNamespace: second-fork
      version: v1alpha1
    status: Unknown
