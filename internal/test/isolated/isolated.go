// Package isolated keeps a program under test away from the machine's own
// kubeconfig, credentials and cache, and from the registries that sample catalogs name.
package isolated

import (
	"os"
	"path/filepath"
)

const registries = `
[[registry]]
prefix = "*.example"
blocked = true
`

// Environment returns the variables that put all of those in a folder, which must be empty.
func Environment(home string) map[string]string {
	conf := filepath.Join(home, "registries.conf")
	if err := os.WriteFile(conf, []byte(registries), 0o600); err != nil {
		panic(err)
	}
	return map[string]string{
		"HOME":                       home,
		"XDG_CACHE_HOME":             filepath.Join(home, "cache"),
		"XDG_CONFIG_HOME":            filepath.Join(home, "config"),
		"XDG_RUNTIME_DIR":            home,
		"DOCKER_CONFIG":              home,
		"REGISTRY_AUTH_FILE":         "",
		"CONTAINERS_REGISTRIES_CONF": conf,
		"KUBECONFIG":                 filepath.Join(home, "kubeconfig"),
		"KUBERNETES_SERVICE_HOST":    "",
	}
}
