package cli

import (
	"context"
	"slices"
	"strings"

	"github.com/bulkhead/bulkhead/catalog"
	"github.com/bulkhead/bulkhead/cmd/bulkhead/internal/catalogs"
	"github.com/bulkhead/bulkhead/cmd/bulkhead/internal/clusters"
	"github.com/bulkhead/bulkhead/cmd/bulkhead/internal/usage"
	"github.com/bulkhead/bulkhead/internal/slice"
	"github.com/bulkhead/bulkhead/resolver/mirror"
)

// choose sets the bundles to list. A catalog that is written must offer none that is not mirrored.
func (a *cargo) choose(ctx context.Context, have catalogs.Locations, writing bool) error {
	present, err := a.readMirrors(ctx, have)
	if err != nil {
		return err
	}
	a.compared = len(have) > 0
	for _, needed := range a.set.Catalogs {
		bundles := needed.Bundles
		if writing {
			bundles = slices.Concat(bundles, needed.Between)
		}
		a.bundles = append(a.bundles, mirror.Lacking(bundles, present[needed])...)
	}
	a.lacking = a.compared && slices.ContainsFunc(a.bundles, func(b mirror.Bundle) bool { return len(b.Needs) > 0 })
	return nil
}

// readMirrors returns what the present mirror has in place of each catalog: nothing, unless --have says.
func (a *cargo) readMirrors(ctx context.Context, have catalogs.Locations) (map[*mirror.Catalog]*catalog.Snapshot, error) {
	needed := slice.Map(a.set.Catalogs, func(c *mirror.Catalog) catalog.ID { return c.ID })
	for id := range have {
		if a.state.Catalog(id) == nil && id != (catalog.ID{}) {
			return nil, usage.Errorf("--have %s: there is no such catalog", id)
		}
	}
	if err := have.Name("--have", needed, a.state.DefaultCatalog()); err != nil {
		return nil, err
	}
	present, read := map[*mirror.Catalog]*catalog.Snapshot{}, map[string]*catalog.Snapshot{"": {}}
	for _, needed := range a.set.Catalogs {
		location, version := have[needed.ID], a.editionOf(needed).version
		if version == "" && strings.Contains(location, clusters.VersionMark) {
			return nil, usage.Errorf("--have has %s, but catalog %s is the same on every version", clusters.VersionMark, needed.ID)
		}
		location = strings.ReplaceAll(location, clusters.VersionMark, version)
		if read[location] == nil {
			snapshots, err := a.state.loader.Read(ctx, location)
			if err != nil {
				return nil, err
			}
			read[location] = snapshots[0]
		}
		present[needed] = read[location]
	}
	return present, nil
}
