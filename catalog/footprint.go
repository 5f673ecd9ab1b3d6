package catalog

import (
	"fmt"

	"github.com/bulkhead/bulkhead/internal/document"
)

// The most bytes that one item takes while a snapshot is built, beside its text.
// Each counts the problems that it can give rise to.
const (
	packageFootprint = 2 << 10
	itemFootprint    = 1 << 10 // a channel, entry, bundle, deprecation or distinct property
	nameFootprint    = 256     // a problem, skip or related image
	valueFootprint   = 128     // one value inside a property, once a requirement or a CEL rule has decoded it
	ruleFootprint    = 16 << 10
	termFootprint    = 256 // one byte of a constraint with CEL rules

	// spareFootprint lets a catalog load under a CatalogBytes that its files only just meet.
	spareFootprint = 64 << 20
)

// Err reports, with ReasonTooLarge, that what was added would take more memory than
// the limits allow, as a great many tiny items do. A source that reads untrusted
// content should ask after each addition, and give up.
func (b *Builder) Err() error {
	limit := b.Limits.WithDefaults().CatalogBytes
	if b.footprint.Load()-spareFootprint <= limit {
		return nil
	}
	return &Error{Reason: ReasonTooLarge, Err: fmt.Errorf("the memory for so many items is %w of %d bytes", document.CatalogBytes, limit)}
}

func (spec ChannelSpec) footprint() int {
	size := itemFootprint
	for _, e := range spec.Entries {
		size += itemFootprint + len(e.Name) + len(e.Replaces) + len(e.SkipRange)*valueFootprint/4 + namesFootprint(e.Skips)
	}
	return size
}

func (spec BundleSpec) footprint() int {
	const reference = 64 // to a shared property, with its API in a list
	size := itemFootprint + len(spec.Name) + len(spec.Image) + len(spec.Properties)*reference
	size += namesFootprint(spec.RelatedImages) + namesFootprint(spec.InstallModes) + len(spec.MinKubeVersion)
	for _, manifest := range spec.Manifests {
		size += reference + len(manifest)
	}
	return size
}

func (m *meaning) footprint() int {
	size := itemFootprint + len(m.propertyType) + 2*len(m.value) + valueFootprint*int(document.Count([]byte(m.value), ",[{. "))
	if m.requirement != nil && len(m.requirement.rules) > 0 {
		size += len(m.requirement.rules)*ruleFootprint + len(m.value)*termFootprint
	}
	return size
}

func namesFootprint[S ~string](names []S) int {
	size := len(names) * nameFootprint
	for _, name := range names {
		size += len(name)
	}
	return size
}
