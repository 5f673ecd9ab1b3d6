schema: olm.package
name: cart
defaultChannel: stable
---
schema: olm.channel
package: cart
name: stable
entries: [{name: cart.v1}]
---
schema: olm.bundle
package: cart
name: cart.v1
image: example.com/cart:v1
relatedImages: [{name: operator, image: "example.com/cart-operator:v1"}]
properties:
  - {type: olm.package, value: {packageName: cart, version: 1.0.0}}
  - {type: olm.gvk, value: {group: example.com, version: v1, kind: Cart}}
  - {type: olm.package.required, value: {packageName: store, versionRange: ">=1.0.0"}}
  - {type: olm.csv.metadata, value: {minKubeVersion: 1.20.0, installModes: [{type: AllNamespaces, supported: true}]}}
---
schema: olm.package
name: store
defaultChannel: stable
---
schema: olm.channel
package: store
name: stable
entries: [{name: store.v1}]
---
schema: olm.bundle
package: store
name: store.v1
image: example.com/store:v1
relatedImages: [{name: operator, image: "example.com/store-operator:v1"}]
properties:
  - {type: olm.package, value: {packageName: store, version: 1.0.0}}
  - {type: olm.gvk, value: {group: example.com, version: v1, kind: Store}}
  - {type: olm.csv.metadata, value: {minKubeVersion: 1.20.0, installModes: [{type: AllNamespaces, supported: true}]}}
---
schema: olm.package
name: till
defaultChannel: stable
---
schema: olm.channel
package: till
name: stable
entries: [{name: till.v1}]
---
schema: olm.bundle
package: till
name: till.v1
image: example.com/till:v1
relatedImages: [{name: operator, image: "example.com/till-operator:v1"}]
properties:
  - {type: olm.package, value: {packageName: till, version: 1.0.0}}
  - {type: olm.gvk, value: {group: example.com, version: v1, kind: Till}}
  - {type: olm.gvk.required, value: {group: example.com, version: v1, kind: Vault}}
  - {type: olm.csv.metadata, value: {minKubeVersion: 1.20.0, installModes: [{type: AllNamespaces, supported: true}]}}
---
schema: olm.package
name: vault
defaultChannel: stable
---
schema: olm.channel
package: vault
name: stable
entries: [{name: vault.v1}]
---
schema: olm.bundle
package: vault
name: vault.v1
image: example.com/vault:v1
relatedImages: [{name: operator, image: "example.com/vault-operator:v1"}]
properties:
  - {type: olm.package, value: {packageName: vault, version: 1.0.0}}
  - {type: olm.gvk, value: {group: example.com, version: v1, kind: Vault}}
  - {type: olm.csv.metadata, value: {minKubeVersion: 1.20.0, installModes: [{type: AllNamespaces, supported: true}]}}
---
schema: olm.package
name: gauge
defaultChannel: stable
---
schema: olm.channel
package: gauge
name: stable
entries: [{name: gauge.v1}, {name: gauge.v2, replaces: gauge.v1}]
---
schema: olm.bundle
package: gauge
name: gauge.v1
image: example.com/gauge:v1
relatedImages: [{name: operator, image: "example.com/gauge-operator:v1"}]
properties:
  - {type: olm.package, value: {packageName: gauge, version: 1.0.0}}
  - {type: olm.gvk, value: {group: example.com, version: v1, kind: Gauge}}
  - {type: olm.csv.metadata, value: {minKubeVersion: 1.20.0, installModes: [{type: AllNamespaces, supported: true}]}}
---
schema: olm.bundle
package: gauge
name: gauge.v2
image: example.com/gauge:v2
relatedImages: [{name: operator, image: "example.com/gauge-operator:v2"}]
properties:
  - {type: olm.package, value: {packageName: gauge, version: 2.0.0}}
  - {type: olm.gvk, value: {group: example.com, version: v1, kind: Gauge}}
  - {type: olm.csv.metadata, value: {minKubeVersion: 1.20.0, installModes: [{type: AllNamespaces, supported: true}]}}
---
schema: olm.package
name: pinned
defaultChannel: stable
---
schema: olm.channel
package: pinned
name: stable
entries: [{name: pinned.v1}, {name: pinned.v2, replaces: pinned.v1}]
---
schema: olm.bundle
package: pinned
name: pinned.v1
image: example.com/pinned:v1
relatedImages: [{name: operator, image: "example.com/pinned-operator:v1"}]
properties:
  - {type: olm.package, value: {packageName: pinned, version: 1.0.0}}
  - {type: olm.gvk, value: {group: example.com, version: v1, kind: Pinned}}
  - {type: olm.csv.metadata, value: {minKubeVersion: 1.20.0, installModes: [{type: AllNamespaces, supported: true}]}}
---
schema: olm.bundle
package: pinned
name: pinned.v2
image: example.com/pinned:v2
relatedImages: [{name: operator, image: "example.com/pinned-operator:v2"}]
properties:
  - {type: olm.package, value: {packageName: pinned, version: 2.0.0}}
  - {type: olm.gvk, value: {group: example.com, version: v1, kind: Pinned}}
  - {type: olm.csv.metadata, value: {minKubeVersion: 1.20.0, installModes: [{type: AllNamespaces, supported: true}]}}
---
schema: olm.package
name: scale
defaultChannel: stable
---
schema: olm.channel
package: scale
name: stable
entries: [{name: scale.v1}]
---
schema: olm.bundle
package: scale
name: scale.v1
properties:
  - {type: olm.package, value: {packageName: scale, version: 1.0.0}}
  - {type: olm.gvk, value: {group: example.com, version: v1, kind: Scale}}
  - {type: olm.bundle.object, value: {data: eyJhcGlWZXJzaW9uIjoib3BlcmF0b3JzLmNvcmVvcy5jb20vdjFhbHBoYTEiLCJraW5kIjoiQ2x1c3RlclNlcnZpY2VWZXJzaW9uIiwibWV0YWRhdGEiOnsibmFtZSI6InNjYWxlLnYxIn0sInNwZWMiOnsidmVyc2lvbiI6IjEuMC4wIiwiZGlzcGxheU5hbWUiOiJzY2FsZSIsImluc3RhbGwiOnsic3RyYXRlZ3kiOiJkZXBsb3ltZW50In19fQ==}}
  - {type: olm.bundle.object, value: {data: eyJhcGlWZXJzaW9uIjoidjEiLCJraW5kIjoiU2VjcmV0IiwibWV0YWRhdGEiOnsibmFtZSI6InNjYWxlIn19}}
---
schema: olm.deprecations
package: gauge
entries: [{reference: {schema: olm.package}, message: use panel}]
