// Package isolated keeps a program under test away from the machine's own
// kubeconfig, credentials and cache.
package isolated

import "path/filepath"

// Environment returns the variables that put all of those in an empty folder.
func Environment(home string) map[string]string {
	return map[string]string{
		"HOME":                    home,
		"XDG_CACHE_HOME":          filepath.Join(home, "cache"),
		"XDG_CONFIG_HOME":         filepath.Join(home, "config"),
		"XDG_RUNTIME_DIR":         home,
		"DOCKER_CONFIG":           home,
		"REGISTRY_AUTH_FILE":      "",
		"KUBECONFIG":              filepath.Join(home, "kubeconfig"),
		"KUBERNETES_SERVICE_HOST": "",
	}
}
