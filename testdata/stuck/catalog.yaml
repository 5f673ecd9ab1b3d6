# The invented content of the catalog olm/main.
{schema: olm.package, name: ledger, defaultChannel: stable}
---
schema: olm.channel
package: ledger
name: stable
entries:
- {name: ledger.v2.5.0}
- {name: ledger.v2.6.0, replaces: ledger.v2.5.0}
---
schema: olm.channel
package: ledger
name: lts
entries:
- {name: ledger.v2.5.0}
- {name: ledger.v2.5.4, replaces: ledger.v2.5.0}
---
schema: olm.bundle
package: ledger
name: ledger.v2.5.0
image: registry.example/ledger:2.5.0
properties:
- {type: olm.package, value: {packageName: ledger, version: 2.5.0}}
- {type: olm.csv.metadata, value: {installModes: [{type: OwnNamespace, supported: true}, {type: AllNamespaces, supported: true}]}}
---
schema: olm.bundle
package: ledger
name: ledger.v2.5.4
image: registry.example/ledger:2.5.4
properties:
- {type: olm.package, value: {packageName: ledger, version: 2.5.4}}
- {type: olm.csv.metadata, value: {installModes: [{type: OwnNamespace, supported: true}, {type: AllNamespaces, supported: true}]}}
---
schema: olm.bundle
package: ledger
name: ledger.v2.6.0
image: registry.example/ledger:2.6.0
properties:
- {type: olm.package, value: {packageName: ledger, version: 2.6.0}}
- {type: olm.csv.metadata, value: {installModes: [{type: AllNamespaces, supported: true}]}}
---
{schema: olm.package, name: gauge, defaultChannel: stable}
---
schema: olm.channel
package: gauge
name: stable
entries:
- {name: gauge.v0.9.0}
- {name: gauge.v0.9.2, replaces: gauge.v0.9.0}
---
schema: olm.bundle
package: gauge
name: gauge.v0.9.0
image: registry.example/gauge:0.9.0
properties:
- {type: olm.package, value: {packageName: gauge, version: 0.9.0}}
- {type: olm.csv.metadata, value: {installModes: [{type: OwnNamespace, supported: true}, {type: AllNamespaces, supported: true}]}}
---
schema: olm.bundle
package: gauge
name: gauge.v0.9.2
image: registry.example/gauge:0.9.2
properties:
- {type: olm.package, value: {packageName: gauge, version: 0.9.2}}
- {type: olm.csv.metadata, value: {installModes: [{type: OwnNamespace, supported: true}, {type: AllNamespaces, supported: true}]}}
---
{schema: olm.package, name: tablestore, defaultChannel: stable}
---
schema: olm.channel
package: tablestore
name: stable
entries:
- {name: tablestore.v4.7.3}
- {name: tablestore.v5.1.0, replaces: tablestore.v4.7.3}
---
schema: olm.bundle
package: tablestore
name: tablestore.v4.7.3
image: registry.example/tablestore:4.7.3
properties:
- {type: olm.package, value: {packageName: tablestore, version: 4.7.3}}
- {type: olm.csv.metadata, value: {installModes: [{type: OwnNamespace, supported: true}, {type: AllNamespaces, supported: true}]}}
---
schema: olm.bundle
package: tablestore
name: tablestore.v5.1.0
image: registry.example/tablestore:5.1.0
properties:
- {type: olm.package, value: {packageName: tablestore, version: 5.1.0}}
- {type: olm.csv.metadata, value: {installModes: [{type: OwnNamespace, supported: true}, {type: AllNamespaces, supported: true}]}}
---
{schema: olm.package, name: chartroom, defaultChannel: stable}
---
schema: olm.channel
package: chartroom
name: stable
entries:
- {name: chartroom.v1.8.2}
---
schema: olm.bundle
package: chartroom
name: chartroom.v1.8.2
image: registry.example/chartroom:1.8.2
properties:
- {type: olm.package, value: {packageName: chartroom, version: 1.8.2}}
- {type: olm.package.required, value: {packageName: tablestore, versionRange: "<5.0.0"}}
- {type: olm.package.required, value: {packageName: keyring, versionRange: ">=1.0.0"}}
- {type: olm.csv.metadata, value: {installModes: [{type: OwnNamespace, supported: true}, {type: AllNamespaces, supported: true}]}}
---
{schema: olm.package, name: keyring, defaultChannel: stable}
---
schema: olm.channel
package: keyring
name: stable
entries:
- {name: keyring.v1.2.0}
---
schema: olm.bundle
package: keyring
name: keyring.v1.2.0
image: registry.example/keyring:1.2.0
properties:
- {type: olm.package, value: {packageName: keyring, version: 1.2.0}}
- {type: olm.csv.metadata, value: {installModes: [{type: OwnNamespace, supported: true}, {type: AllNamespaces, supported: true}]}}
