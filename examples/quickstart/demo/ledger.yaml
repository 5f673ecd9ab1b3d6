# An invented billing operator. Since 2.0.0 it needs a database.
schema: olm.package
name: ledger
defaultChannel: stable
---
schema: olm.channel
package: ledger
name: stable
entries:
  - name: ledger.v1.9.4
  - {name: ledger.v2.0.0, replaces: ledger.v1.9.4}
---
schema: olm.bundle
package: ledger
name: ledger.v1.9.4
image: registry.example/ledger-bundle:1.9.4
properties:
  - {type: olm.package, value: {packageName: ledger, version: 1.9.4}}
---
schema: olm.bundle
package: ledger
name: ledger.v2.0.0
image: registry.example/ledger-bundle:2.0.0
properties:
  - {type: olm.package, value: {packageName: ledger, version: 2.0.0}}
  - {type: olm.gvk.required, value: {group: db.example.io, version: v1, kind: Database}}
