schema: olm.package
name: hub
defaultChannel: release-1.7
---
schema: olm.channel
package: hub
name: release-1.6
entries:
- {name: hub.v1.6.0, skipRange: ">=1.5.0 <1.6.0"}
- {name: hub.v1.6.2, replaces: hub.v1.6.0}
---
schema: olm.bundle
package: hub
name: hub.v1.6.0
image: registry.example/hub-bundle:1.6.0
properties:
- {type: olm.package, value: {packageName: hub, version: 1.6.0}}
relatedImages:
- {name: manager, image: "registry.example/hub:1.6.0"}
- {name: proxy, image: "registry.example/proxy:2.0"}
---
schema: olm.bundle
package: hub
name: hub.v1.6.2
image: registry.example/hub-bundle:1.6.2
properties:
- {type: olm.package, value: {packageName: hub, version: 1.6.2}}
relatedImages:
- {name: manager, image: "registry.example/hub:1.6.2"}
- {name: proxy, image: "registry.example/proxy:2.0"}
---
schema: olm.channel
package: hub
name: release-1.7
entries:
- {name: hub.v1.7.1, skipRange: ">=1.6.0 <1.7.1"}
---
schema: olm.bundle
package: hub
name: hub.v1.7.1
image: registry.example/hub-bundle:1.7.1
properties:
- {type: olm.package, value: {packageName: hub, version: 1.7.1}}
- {type: olm.package.required, value: {packageName: tablestore, versionRange: ">=2.0.0"}}
relatedImages:
- {name: manager, image: "registry.example/hub:1.7.1"}
- {name: proxy, image: "registry.example/proxy:2.0"}
---
schema: olm.package
name: tablestore
defaultChannel: stable
---
schema: olm.channel
package: tablestore
name: stable
entries:
- {name: tablestore.v2.3.0}
---
schema: olm.bundle
package: tablestore
name: tablestore.v2.3.0
image: registry.example/tablestore-bundle:2.3.0
properties:
- {type: olm.package, value: {packageName: tablestore, version: 2.3.0}}
relatedImages:
- {name: manager, image: "registry.example/tablestore:2.3.0"}
---
schema: olm.package
name: vault
defaultChannel: stable
---
schema: olm.channel
package: vault
name: stable
entries:
- {name: vault.v3.1.0}
---
schema: olm.bundle
package: vault
name: vault.v3.1.0
image: registry.example/vault-bundle:3.1.0
properties:
- {type: olm.package, value: {packageName: vault, version: 3.1.0}}
relatedImages:
- {name: manager, image: "registry.example/vault:3.1.0"}
- {name: proxy, image: "registry.example/proxy:2.0"}
