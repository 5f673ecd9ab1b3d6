package diagnose

import (
	"fmt"
	"slices"

	"github.com/bulkhead/bulkhead/catalog"
	"github.com/bulkhead/bulkhead/internal/versions"
	"github.com/bulkhead/bulkhead/resolver/internal/cause"
	"github.com/bulkhead/bulkhead/resolver/internal/intake"
)

// unoffered returns the entries that match but are not in their valid channel's order, lowest version first.
func unoffered(source *intake.Catalog, channels []*catalog.Channel, match func(catalog.EntrySpec, *catalog.Bundle) bool) (skips []cause.Skip) {
	seen := map[*catalog.Bundle]bool{}
	for _, c := range channels {
		if c.Err() != nil {
			continue
		}
		entries := c.Entries()
		skipper := map[string]string{}
		for _, e := range slices.Backward(entries) {
			for _, name := range e.Skips {
				skipper[name] = e.Name
			}
		}
		for _, e := range entries[len(c.Order()):] {
			b := c.Bundle(e.Name)
			if !seen[b] && match(e, b) {
				seen[b], skips = true, append(skips, cause.Skip{Located: cause.Located{Bundle: b, Catalog: source}, By: c.Bundle(skipper[e.Name])})
			}
		}
	}
	slices.SortStableFunc(skips, func(a, b cause.Skip) int { return versions.Compare(a.Bundle, b.Bundle) })
	return skips
}

func skippedInRange(s *intake.Subscription) []cause.Skip {
	if s.Install == nil && s.StartingCSV != "" {
		return nil
	}
	return unoffered(s.Source, s.Channels, func(_ catalog.EntrySpec, b *catalog.Bundle) bool {
		return s.InRange(b) && (s.Install == nil || isOlder(s.Install.Bundle, b))
	})
}

// skippedProviders returns the versions of a required package that would do, but are in no order.
func skippedProviders(source *intake.Catalog, pkg *catalog.Package, requirement *catalog.Requirement) []cause.Skip {
	fits := func(b *catalog.Bundle) bool { return b.Channel() == nil && requirement.MetBy(b) }
	if !slices.ContainsFunc(pkg.Bundles(), fits) {
		return nil
	}
	return unoffered(source, pkg.Channels(), func(_ catalog.EntrySpec, b *catalog.Bundle) bool { return fits(b) })
}

// strandedProviders returns the versions of a required package that would do, but are only in invalid channels.
func strandedProviders(source *intake.Catalog, pkg *catalog.Package, requirement *catalog.Requirement) (stranded []cause.Exclusion) {
	for _, c := range pkg.Channels() {
		if c.Err() == nil {
			continue
		}
		why := fmt.Errorf("its channel %s is invalid: %w", c.Name(), c.Err())
		for _, e := range slices.Backward(c.Entries()) {
			if b := c.Bundle(e.Name); b.Channel() == nil && requirement.MetBy(b) {
				stranded = append(stranded, cause.Exclusion{Located: cause.Located{Bundle: b, Catalog: source}, Err: why})
			}
		}
		if stranded != nil {
			break
		}
	}
	return stranded
}
