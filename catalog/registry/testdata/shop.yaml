{schema: olm.package, name: cart, defaultChannel: stable}
---
schema: olm.channel
package: cart
name: stable
entries:
- {name: cart.v1.0.0, replaces: cart.v0.9.0}
- {name: cart.v1.1.0}
- {name: cart.v2.0.0, replaces: cart.v1.0.0, skips: [cart.v1.1.0], skipRange: <1.0.0}
---
schema: olm.channel
package: cart
name: old
entries:
- {name: cart.v1.0.0}
- {name: cart.v1.1.0, replaces: cart.v1.0.0}
---
schema: olm.bundle
package: cart
name: cart.v1.0.0
image: example.com/cart:v1.0.0
properties:
- {type: olm.package, value: {packageName: cart, version: 1.0.0}}
- {type: olm.csv.metadata, value: {}}
---
schema: olm.bundle
package: cart
name: cart.v1.1.0
image: example.com/cart:v1.1.0
properties:
- {type: olm.package, value: {packageName: cart, version: 1.1.0}}
- {type: olm.csv.metadata, value: {}}
- {type: olm.package.required, value: {packageName: db, versionRange: '>=9.0.0'}}
---
schema: olm.bundle
package: cart
name: cart.v2.0.0
image: example.com/cart:v2.0.0
properties:
- {type: olm.package.required, value: {packageName: db, versionRange: '>=1.0.0 <2.0.0'}}
- {type: olm.label.required, value: {label: durable}}
- {type: olm.gvk.required, value: {group: db.example.io, version: v1, kind: Table}}
- {type: olm.constraint, value: {cel: {rule: 'properties.exists(p, p.type == "certified")'}}}
- {type: olm.package, value: {packageName: cart, version: 2.0.0}}
- {type: olm.csv.metadata, value: {minKubeVersion: 1.30.0, installModes: [{type: AllNamespaces, supported: true}, {type: OwnNamespace}]}}
relatedImages: [{image: example.com/till:v2}]
---
schema: olm.deprecations
package: cart
entries:
- {reference: {schema: olm.package}, message: Use basket.}
- {reference: {schema: olm.channel, name: old}, message: Use stable.}
- {reference: {schema: olm.bundle, name: cart.v1.0.0}, message: It loses orders.}
---
{schema: olm.package, name: db, defaultChannel: stable}
---
{schema: olm.channel, package: db, name: stable, entries: [{name: db.v1.0.0}]}
---
schema: olm.bundle
package: db
name: db.v1.0.0
image: example.com/db:v1.0.0
properties:
- {type: olm.package, value: {packageName: db, version: 1.0.0}}
- {type: olm.csv.metadata, value: {}}
- {type: olm.gvk, value: {group: db.example.io, version: v1, kind: Table}}
- {type: olm.label, value: {label: durable}}
- {type: certified, value: true}
