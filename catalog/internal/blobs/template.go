package blobs

import (
	"fmt"
	"strings"

	"github.com/bulkhead/bulkhead/catalog"
)

// template is an object from which opm renders a catalog.
type template struct {
	kind string // as opm alpha render-template names it
	at   catalog.Position
}

// templateKind returns "" for a blob that is no template.
func (b *blob) templateKind() string {
	name := string(b.Schema)
	kind, prefixed := strings.CutPrefix(name, "olm.template.")
	switch {
	case prefixed:
		return kind
	case name == "olm.semver", name == "olm.composite":
		return strings.TrimPrefix(name, "olm.")
	case name == schemaBundle && b.Image != "" && b.Package == "" && b.Name == "" && len(b.Properties) == 0:
		return "basic" // its older form: a catalog whose bundles are only images
	}
	return ""
}

func (t template) Error() string {
	return fmt.Sprintf("%sline %d: this is a catalog template, not a catalog: render it with %q, and use the output",
		prefix(t.at.File), t.at.Line, "opm alpha render-template "+t.kind)
}
