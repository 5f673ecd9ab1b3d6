package sourcetest

import (
	"encoding/base64"
	"fmt"
	"strings"
	"testing"

	"github.com/bulkhead/bulkhead/catalog"
)

// WithObjects returns [Package], with the manifests as olm.bundle.object properties beside the image.
func WithObjects(name string, manifests ...string) string {
	var objects strings.Builder
	for _, manifest := range manifests {
		objects.WriteString(`{"type":"olm.bundle.object","value":{"data":"` + base64.StdEncoding.EncodeToString([]byte(manifest)) + `"}},`)
	}
	return strings.Replace(Package(name), `"properties":[`, `"properties":[`+objects.String(), 1)
}

// WantManifests checks that the manifests of a [Package]'s bundle, or else the
// error, hold the text, and that the snapshot does not keep them with the bundle.
func WantManifests(t testing.TB, s *catalog.Snapshot, pkg string, puller catalog.Puller, text string) {
	t.Helper()
	b := s.Package(pkg).Bundle(pkg + ".v1")
	objects, err := s.Manifests(t.Context(), b, puller)
	if got := fmt.Sprintf("%s %v", objects, err); !strings.Contains(got, text) || b.Manifests() != nil {
		t.Errorf("%s: got %s, want %s; %d are kept", pkg, got, text, len(b.Manifests()))
	}
}
