package extension

import (
	"slices"

	"github.com/bulkhead/bulkhead/catalog"
	"github.com/bulkhead/bulkhead/internal/text"
	"github.com/bulkhead/bulkhead/resolver"
)

// Refusal is why OLM v1 will not install a bundle that it has chosen. It then tries no other.
type Refusal struct {
	// Reason is ReasonUnsupportedDependency, ReasonUnsupportedInstallMode or ReasonUnsupportedBundle.
	Reason resolver.Reason
	// Message is a clause about the bundle: "it supports only OwnNamespace, and ...".
	Message string
}

// Refusals returns those that a bundle's metadata shows. Install modes that are
// not known give none: see [catalog.Bundle.InstallModes].
func Refusals(b *catalog.Bundle) (refusals []Refusal) {
	if dependency := dependencyOf(b); dependency != "" {
		refusals = append(refusals, Refusal{ReasonUnsupportedDependency, "it declares " + dependency + ", and OLM v1 installs no bundle that has dependencies"})
	}
	if modes, known := b.InstallModes(); known && !slices.Contains(modes, catalog.InstallModeAllNamespaces) {
		supported := "no install mode"
		if len(modes) > 0 {
			names := make([]string, len(modes))
			for i, mode := range modes {
				names[i] = text.Plain(string(mode))
			}
			supported = "only " + text.List(names, "and", 4)
		}
		refusals = append(refusals, Refusal{ReasonUnsupportedInstallMode, "it supports " + supported + ", and OLM v1 needs AllNamespaces"})
	}
	if b.OwnsAPIServices() {
		refusals = append(refusals, Refusal{ReasonUnsupportedBundle, "it owns an API service, which OLM v1 cannot install"})
	}
	return refusals
}

// dependencyOf returns the type of a property for which OLM v1 refuses the bundle, or "".
func dependencyOf(b *catalog.Bundle) string {
	for _, propertyType := range [...]string{"olm.package.required", "olm.gvk.required", "olm.constraint"} {
		if _, count := b.Property(propertyType); count > 0 {
			return propertyType
		}
	}
	return ""
}
