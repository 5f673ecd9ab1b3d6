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
- {name: vault.v3.2.0, replaces: vault.v3.1.0}
- {name: vault.v3.2.1, replaces: vault.v3.2.0}
- {name: vault.v3.2.4, replaces: vault.v3.2.1, skipRange: ">=3.2.0 <3.2.4"}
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
---
schema: olm.bundle
package: vault
name: vault.v3.2.0
image: registry.example/vault-bundle:3.2.0
properties:
- {type: olm.package, value: {packageName: vault, version: 3.2.0}}
relatedImages:
- {name: manager, image: "registry.example/vault:3.2.0"}
- {name: proxy, image: "registry.example/proxy:2.0"}
---
schema: olm.bundle
package: vault
name: vault.v3.2.1
image: registry.example/vault-bundle:3.2.1
properties:
- {type: olm.package, value: {packageName: vault, version: 3.2.1}}
relatedImages:
- {name: manager, image: "registry.example/vault:3.2.1"}
- {name: proxy, image: "registry.example/proxy:2.0"}
---
schema: olm.bundle
package: vault
name: vault.v3.2.4
image: registry.example/vault-bundle:3.2.4
properties:
- {type: olm.package, value: {packageName: vault, version: 3.2.4}}
relatedImages:
- {name: manager, image: "registry.example/vault:3.2.4"}
- {name: proxy, image: "registry.example/proxy:2.0"}
