package catalog

import (
	"cmp"
	"context"
	"slices"
)

// Describe fetches the minKubeVersion, install modes, API services and related
// images of bundles that the source listed without them, as a gRPC registry does.
// It ignores other bundles, including those of other snapshots, and fetches each
// only once, unless that fails. It leaves the Digest as it was.
//
// It asks for a few bundles at a time, and gives the source 15 seconds for each
// batch unless the source says otherwise. A bundle that fails is not asked for
// again until [FetchPause] is over; nor is any other, if the source gave no answer
// at all. The end of ctx is not held against the source.
//
// Learned says that some of the bundles were undescribed when the call began and
// are not now, even if there is an error for others.
func (s *Snapshot) Describe(ctx context.Context, bundles ...*Bundle) (learned bool, err error) {
	const batchSize = 32
	wanted := s.undescribed(bundles)
	var table metadataTable
	for batch := range slices.Chunk(wanted, batchSize) {
		err = cmp.Or(err, s.fetcher.describeBatch(ctx, batch, &table))
		if ctx.Err() != nil && err != nil {
			err = ctx.Err()
			break
		}
	}
	return slices.ContainsFunc(wanted, (*Bundle).described), err
}

func (b *Bundle) described() bool { return b.knownMetadata().described == nil }

func (s *Snapshot) holds(b *Bundle) bool {
	p := s.Package(b.pkg)
	return p != nil && p.Bundle(b.name) == b
}

func (s *Snapshot) undescribed(bundles []*Bundle) []*Bundle {
	var found []*Bundle
	for _, b := range bundles {
		if b != nil && !b.described() && s.holds(b) {
			found = append(found, b)
		}
	}
	slices.SortFunc(found, func(a, b *Bundle) int { return cmp.Compare(a.rank, b.rank) })
	return slices.Compact(found)
}

// describeBatch returns a failure if any of the bundles stays undescribed.
func (f *fetcher) describeBatch(ctx context.Context, batch []*Bundle, table *metadataTable) error {
	if err := f.takeTurn(ctx); err != nil {
		return err
	}
	defer f.endTurn()
	var due []*Bundle
	var earlier error
	for _, b := range batch {
		if b.described() {
			continue
		}
		if err := f.paused(b); err != nil {
			earlier = cmp.Or(earlier, err)
		} else {
			due = append(due, b)
		}
	}
	if len(due) == 0 {
		return earlier
	}
	return cmp.Or(earlier, f.fetchMetadata(ctx, due, table))
}

// fetchMetadata describes each bundle or remembers why not, and returns the first failure.
func (f *fetcher) fetchMetadata(ctx context.Context, bundles []*Bundle, table *metadataTable) (first error) {
	var specs []BundleSpec
	blamed, err := f.ask(ctx, func(ctx context.Context) (err error) {
		specs, err = f.describe(ctx, bundles)
		return err
	})
	if blamed && len(specs) == 0 {
		f.failures.Put(nil, err, FetchPause)
	}
	for _, b := range bundles {
		i := slices.IndexFunc(specs, func(spec BundleSpec) bool { return spec.Package == b.pkg && spec.Name == b.name })
		switch {
		case i >= 0 && specs[i].Err != nil:
			f.failures.Put(b, specs[i].Err, FetchPause)
			first = cmp.Or(first, specs[i].Err)
		case i >= 0:
			b.learn(specs[i], f.limits, table)
		case err == nil:
			b.learn(BundleSpec{}, f.limits, table)
		case blamed:
			f.failures.Put(b, err, FetchPause)
			first = cmp.Or(first, err)
		}
	}
	return cmp.Or(first, err)
}

// learn adds what the source has now said to what it declared.
func (b *Bundle) learn(spec BundleSpec, limits Limits, table *metadataTable) {
	spec, _ = spec.withoutBulk(limits) // what cannot be read stays unknown
	spec.MinKubeVersion = cmp.Or(b.metadata.minKubeVersion, spec.MinKubeVersion)
	spec.SuggestedNamespace = cmp.Or(b.metadata.suggestedNamespace, spec.SuggestedNamespace)
	spec.OwnsAPIServices = spec.OwnsAPIServices || b.metadata.ownsAPIServices
	if b.metadata.relatedImages != nil {
		spec.RelatedImages = b.metadata.relatedImages
	}
	b.metadata.described.Store(table.lookup(spec))
}
