schema: olm.package
name: panel
defaultChannel: stable
---
schema: olm.channel
package: panel
name: stable
entries:
- name: panel.v1.3.2
- name: panel.v1.3.3
- name: panel.v1.3.4
- name: panel.v1.4.1
  skips: [panel.v1.3.2, panel.v1.3.3, panel.v1.3.4]
---
schema: olm.bundle
package: panel
name: panel.v1.3.2
image: registry.example/panel-bundle:v1.3.2
properties:
- {type: olm.package, value: {packageName: panel, version: 1.3.2}}
- {type: olm.gvk, value: {group: panel.example.io, version: v1, kind: Dashboard}}
- {type: olm.csv.metadata, value: {installModes: [{type: OwnNamespace, supported: true}, {type: AllNamespaces, supported: true}]}}
---
schema: olm.bundle
package: panel
name: panel.v1.3.3
image: registry.example/panel-bundle:v1.3.3
properties:
- {type: olm.package, value: {packageName: panel, version: 1.3.3}}
- {type: olm.gvk, value: {group: panel.example.io, version: v1, kind: Dashboard}}
- {type: olm.csv.metadata, value: {installModes: [{type: OwnNamespace, supported: true}, {type: AllNamespaces, supported: true}]}}
---
schema: olm.bundle
package: panel
name: panel.v1.3.4
image: registry.example/panel-bundle:v1.3.4
properties:
- {type: olm.package, value: {packageName: panel, version: 1.3.4}}
- {type: olm.gvk, value: {group: panel.example.io, version: v1, kind: Dashboard}}
- {type: olm.csv.metadata, value: {installModes: [{type: OwnNamespace, supported: true}, {type: AllNamespaces, supported: true}]}}
---
schema: olm.bundle
package: panel
name: panel.v1.4.1
image: registry.example/panel-bundle:v1.4.1
properties:
- {type: olm.package, value: {packageName: panel, version: 1.4.1}}
- {type: olm.gvk, value: {group: panel.example.io, version: v1, kind: Dashboard}}
- {type: olm.csv.metadata, value: {installModes: [{type: OwnNamespace, supported: true}, {type: AllNamespaces, supported: true}]}}
