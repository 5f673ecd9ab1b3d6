# The invented content of the catalog olm/main.
{schema: olm.package, name: ledger, defaultChannel: stable}
---
schema: olm.channel
package: ledger
name: stable
entries:
- {name: ledger.v2.3.0}
- {name: ledger.v2.4.0, replaces: ledger.v2.3.0}
- {name: ledger.v2.5.1, replaces: ledger.v2.4.0}
---
schema: olm.channel
package: ledger
name: lts
entries:
- {name: ledger.v1.9.4}
---
schema: olm.bundle
package: ledger
name: ledger.v1.9.4
image: registry.example/ledger:1.9.4
properties:
- {type: olm.package, value: {packageName: ledger, version: 1.9.4}}
- {type: olm.package.required, value: {packageName: tablestore, versionRange: ">=4.0.0"}}
---
schema: olm.bundle
package: ledger
name: ledger.v2.3.0
image: registry.example/ledger:2.3.0
properties:
- {type: olm.package, value: {packageName: ledger, version: 2.3.0}}
- {type: olm.package.required, value: {packageName: tablestore, versionRange: ">=5.0.0"}}
---
schema: olm.bundle
package: ledger
name: ledger.v2.4.0
image: registry.example/ledger:2.4.0
properties:
- {type: olm.package, value: {packageName: ledger, version: 2.4.0}}
- {type: olm.package.required, value: {packageName: tablestore, versionRange: ">=5.0.0"}}
---
schema: olm.bundle
package: ledger
name: ledger.v2.5.1
image: registry.example/ledger:2.5.1
properties:
- {type: olm.package, value: {packageName: ledger, version: 2.5.1}}
- {type: olm.package.required, value: {packageName: tablestore, versionRange: ">=5.0.0"}}
---
{schema: olm.package, name: chartroom, defaultChannel: stable}
---
schema: olm.channel
package: chartroom
name: stable
entries:
- {name: chartroom.v1.8.2}
---
schema: olm.channel
package: chartroom
name: fast
entries:
- {name: chartroom.v1.8.2}
- {name: chartroom.v2.0.0, replaces: chartroom.v1.8.2}
---
schema: olm.bundle
package: chartroom
name: chartroom.v1.8.2
image: registry.example/chartroom:1.8.2
properties:
- {type: olm.package, value: {packageName: chartroom, version: 1.8.2}}
- {type: olm.package.required, value: {packageName: tablestore, versionRange: "<5.0.0"}}
---
schema: olm.bundle
package: chartroom
name: chartroom.v2.0.0
image: registry.example/chartroom:2.0.0
properties:
- {type: olm.package, value: {packageName: chartroom, version: 2.0.0}}
- {type: olm.package.required, value: {packageName: tablestore, versionRange: ">=5.0.0"}}
---
{schema: olm.package, name: tablestore, defaultChannel: stable}
---
schema: olm.channel
package: tablestore
name: stable
entries:
- {name: tablestore.v4.7.3}
---
schema: olm.bundle
package: tablestore
name: tablestore.v4.7.3
image: registry.example/tablestore:4.7.3
properties:
- {type: olm.package, value: {packageName: tablestore, version: 4.7.3}}
- {type: olm.gvk, value: {group: example.io, version: v1, kind: Database}}
---
{schema: olm.package, name: shopfront, defaultChannel: stable}
---
schema: olm.channel
package: shopfront
name: stable
entries:
- {name: shopfront.v3.0.0}
- {name: shopfront.v3.1.0, replaces: shopfront.v3.0.0}
---
schema: olm.bundle
package: shopfront
name: shopfront.v3.0.0
image: registry.example/shopfront:3.0.0
properties:
- {type: olm.package, value: {packageName: shopfront, version: 3.0.0}}
- {type: olm.gvk.required, value: {group: example.io, version: v1, kind: Database}}
---
schema: olm.bundle
package: shopfront
name: shopfront.v3.1.0
image: registry.example/shopfront:3.1.0
properties:
- {type: olm.package, value: {packageName: shopfront, version: 3.1.0}}
- {type: olm.gvk.required, value: {group: example.io, version: v1, kind: Database}}
- {type: olm.gvk.required, value: {group: example.io, version: v1, kind: Issuer}}
