package catalog

import (
	"fmt"

	"github.com/bulkhead/bulkhead/internal/document"
)

// The most bytes that one item takes while a snapshot is built, beside its text.
// Each counts the problems that it can give rise to.
const (
	packageFootprint   = 2 << 10
	itemFootprint      = 1 << 10 // a channel, entry, bundle or deprecation
	nameFootprint      = 384     // a problem or related image, or half of a distinct property
	valueFootprint     = 128     // one value inside a property, once a requirement or a CEL rule has decoded it
	referenceFootprint = 64      // a skip, or a use of a property
	rangeFootprint     = 96      // one byte of a version range
	ruleFootprint      = 16 << 10
	termFootprint      = 256 // one byte of a constraint with CEL rules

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
		size += itemFootprint + len(e.Name) + len(e.Replaces) + len(e.SkipRange)*rangeFootprint + namesFootprint(e.Skips, referenceFootprint)
	}
	return size
}

func (spec BundleSpec) footprint() int {
	size := itemFootprint + len(spec.Name) + len(spec.Image) + len(spec.Properties)*referenceFootprint
	size += namesFootprint(spec.RelatedImages, nameFootprint) + namesFootprint(spec.InstallModes, referenceFootprint) + len(spec.MinKubeVersion) + len(spec.SuggestedNamespace)
	for _, manifest := range spec.Manifests {
		size += referenceFootprint + len(manifest)
	}
	return size
}

func (m *meaning) footprint(written []byte) int {
	size := 2*nameFootprint + len(m.propertyType) + 3*len(written) + valueFootprint*int(document.Count(written, ",[{"))
	if m.requirement != nil {
		size += len(written)*rangeFootprint + len(m.requirement.rules)*ruleFootprint
	}
	if m.requirement != nil && len(m.requirement.rules) > 0 {
		size += len(written) * termFootprint
	}
	return size
}

func namesFootprint[S ~string](names []S, each int) int {
	size := len(names) * each
	for _, name := range names {
		size += len(name)
	}
	return size
}
