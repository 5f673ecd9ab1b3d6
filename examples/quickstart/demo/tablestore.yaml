# An invented database operator.
schema: olm.package
name: tablestore
defaultChannel: stable
---
schema: olm.channel
package: tablestore
name: stable
entries:
  - name: tablestore.v5.1.0
---
schema: olm.bundle
package: tablestore
name: tablestore.v5.1.0
image: registry.example/tablestore-bundle:5.1.0
properties:
  - {type: olm.package, value: {packageName: tablestore, version: 5.1.0}}
  - {type: olm.gvk, value: {group: db.example.io, version: v1, kind: Database}}
