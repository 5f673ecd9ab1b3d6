package clustertest

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"sigs.k8s.io/yaml"
)

const v1CRD = `---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: {name: %[2]ss.olm.operatorframework.io}
spec:
  group: olm.operatorframework.io
  scope: Cluster
  names: {kind: %[1]s, plural: %[2]ss}
  versions:
  - {name: v1, served: true, storage: true, subresources: {status: {}}, schema: {openAPIV3Schema: {type: object, x-kubernetes-preserve-unknown-fields: true}}}
`

// ServeV1 makes the API server serve ClusterCatalogs and ClusterExtensions, with no schema.
func (s *Server) ServeV1(t testing.TB) {
	t.Helper()
	for _, kind := range []string{"ClusterCatalog", "ClusterExtension"} {
		s.Create(t, fmt.Sprintf(v1CRD, kind, strings.ToLower(kind)))
		probe := Decode(t, "{apiVersion: olm.operatorframework.io/v1, kind: "+kind+", metadata: {name: probe}}")[0]
		Await(t, func() string { return fmt.Sprint(s.Client.Create(t.Context(), probe)) }, "<nil>")
		must(t, s.Client.Delete(t.Context(), probe))
	}
}

// Catalogd returns a server, not yet started, that has a catalog in YAML at the base path /catalogs/main.
func Catalogd(t testing.TB, content string) *httptest.Server {
	t.Helper()
	var lines []byte
	for document := range strings.SplitSeq(content, "---\n") {
		if strings.TrimSpace(document) != "" {
			line, err := yaml.YAMLToJSON([]byte(document))
			must(t, err)
			lines = append(append(lines, line...), '\n')
		}
	}
	mux := http.NewServeMux()
	mux.HandleFunc("GET /catalogs/main/api/v1/all", func(w http.ResponseWriter, _ *http.Request) { _, _ = w.Write(lines) })
	server := httptest.NewUnstartedServer(mux)
	t.Cleanup(server.Close)
	return server
}

// ClusterCatalog is the manifest of the catalog main, which catalogd serves from that origin.
func ClusterCatalog(origin string) string {
	return `---
apiVersion: olm.operatorframework.io/v1
kind: ClusterCatalog
metadata: {name: main}
spec: {source: {type: Image, image: {ref: "127.0.0.1:1/absent:latest"}}}
status:
  urls: {base: "` + origin + `/catalogs/main"}
  conditions: [{type: Serving, status: "True", reason: Available, lastTransitionTime: "2026-01-01T00:00:00Z"}]
`
}

// ClusterExtension is the manifest of an extension that is named after its package. More are fields of its source.
func ClusterExtension(pkg string, more ...string) string {
	return fmt.Sprintf("---\n{apiVersion: olm.operatorframework.io/v1, kind: ClusterExtension, metadata: {name: %s}, "+
		"spec: {namespace: %[1]s, source: {sourceType: Catalog, catalog: {packageName: %[1]s, %s}}}}\n", pkg, strings.Join(more, ", "))
}
