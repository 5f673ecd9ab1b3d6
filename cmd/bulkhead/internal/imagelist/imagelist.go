// Package imagelist has the formats of the command mirror.
package imagelist

import (
	"slices"

	"github.com/bulkhead/bulkhead/cmd/bulkhead/internal/report"
	"github.com/bulkhead/bulkhead/internal/slice"
	"github.com/bulkhead/bulkhead/resolver/check"
	"github.com/bulkhead/bulkhead/resolver/mirror"
)

// List is what every format draws on.
type List struct {
	*check.Mirror
	// Bundles and Images are those to copy.
	Bundles []mirror.Bundle
	Images  []mirror.Image
	// Compared says that they are only what a present mirror lacks.
	Compared bool
	Written  []mirror.Written
	// Configuration is set for the format imageset.
	Configuration *mirror.Configuration
	Options       report.Options
}

// name gives a catalog's ID, and any version.
func (l *List) name(c *mirror.Catalog) string {
	if version := l.Version(c); version != "" {
		return c.ID.String() + " for " + version
	}
	return c.ID.String()
}

// bundleNames lists a bundle once, however many catalogs have it.
func (l *List) bundleNames() []string {
	names := slice.Map(l.Bundles, func(b mirror.Bundle) string { return b.Bundle.Name() })
	slices.Sort(names)
	return slices.Compact(names)
}

func (l *List) validImages() []mirror.Image {
	return slices.DeleteFunc(slices.Clone(l.Images), func(i mirror.Image) bool { return i.Malformed })
}
