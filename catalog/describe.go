package catalog

import (
	"cmp"
	"context"
	"slices"
)

// describer fetches metadata for one snapshot.
type describer struct {
	fetch  func(context.Context, []*Bundle) ([]BundleSpec, error)
	limits Limits
	turn   chan struct{} // held while fetching; unlike a mutex, it can be given up on
}

// Describe fetches the minKubeVersion, install modes and related images of
// bundles that the source listed without them, as a gRPC registry does. It
// ignores other bundles, including those of other snapshots, and fetches each
// only once, unless that fails. It leaves the Digest as it was.
//
// Learned says that some of the bundles were undescribed when the call began and
// are not now, even if there is an error for others.
func (s *Snapshot) Describe(ctx context.Context, bundles ...*Bundle) (learned bool, err error) {
	wanted := s.undescribed(bundles)
	if len(wanted) == 0 {
		return false, nil
	}
	select {
	case s.describer.turn <- struct{}{}:
		defer func() { <-s.describer.turn }()
		err = s.describer.describe(ctx, s.undescribed(wanted))
	case <-ctx.Done():
		err = ctx.Err()
	}
	return len(s.undescribed(wanted)) < len(wanted), err
}

func (s *Snapshot) undescribed(bundles []*Bundle) []*Bundle {
	var found []*Bundle
	for _, b := range bundles {
		if b == nil || b.knownMetadata().described == nil {
			continue
		}
		if p := s.Package(b.pkg); p != nil && p.Bundle(b.name) == b {
			found = append(found, b)
		}
	}
	slices.SortFunc(found, func(a, b *Bundle) int { return cmp.Compare(a.rank, b.rank) })
	return slices.Compact(found)
}

func (d *describer) describe(ctx context.Context, bundles []*Bundle) error {
	if len(bundles) == 0 {
		return nil
	}
	type key struct{ pkg, name string }
	specs, err := d.fetch(ctx, bundles)
	fetched := make(map[key]BundleSpec, len(specs))
	for _, spec := range specs {
		fetched[key{spec.Package, spec.Name}] = spec
	}
	var table metadataTable
	for _, b := range bundles {
		spec, ok := fetched[key{b.pkg, b.name}]
		if !ok && err != nil {
			continue
		}
		spec, _ = withoutBulk(spec, d.limits) // what cannot be read stays unknown
		spec.MinKubeVersion = cmp.Or(b.metadata.minKubeVersion, spec.MinKubeVersion)
		if b.metadata.relatedImages != nil {
			spec.RelatedImages = b.metadata.relatedImages
		}
		b.metadata.described.Store(table.lookup(spec))
	}
	return err
}
