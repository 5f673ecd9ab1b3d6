{schema: olm.package, name: cart, defaultChannel: stable}
---
{schema: olm.channel, package: cart, name: stable, entries: [{name: cart.v1.0.0}, {name: cart.v1.1.0, replaces: cart.v1.0.0}]}
---
{schema: olm.bundle, package: cart, name: cart.v1.0.0, image: registry.example/cart:1.0.0, properties: [{type: olm.package, value: {packageName: cart, version: 1.0.0}}, {type: olm.csv.metadata, value: {installModes: [{type: AllNamespaces, supported: true}]}}]}
---
{schema: olm.bundle, package: cart, name: cart.v1.1.0, image: registry.example/cart:1.1.0, properties: [{type: olm.package, value: {packageName: cart, version: 1.1.0}}, {type: olm.csv.metadata, value: {installModes: [{type: AllNamespaces, supported: true}]}}]}
---
{schema: olm.package, name: ledger, defaultChannel: stable}
---
{schema: olm.channel, package: ledger, name: stable, entries: [{name: ledger.v2.0.0}]}
---
{schema: olm.bundle, package: ledger, name: ledger.v2.0.0, image: registry.example/ledger:2.0.0, properties: [{type: olm.package, value: {packageName: ledger, version: 2.0.0}}, {type: olm.csv.metadata, value: {installModes: [{type: AllNamespaces, supported: true}]}}]}
