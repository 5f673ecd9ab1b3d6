package registry

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/bulkhead/bulkhead/catalog"
)

// description is the outcome of asking about one bundle.
type description struct {
	bundle *catalog.Bundle
	spec   *catalog.BundleSpec
	err    error
}

// describe returns the metadata of all the bundles that it could get, and the first error.
func (s Source) describe(ctx context.Context, snapshot *catalog.Snapshot, bundles []*catalog.Bundle) ([]catalog.BundleSpec, error) {
	descriptions := make([]*description, len(bundles))
	for i, b := range bundles {
		descriptions[i] = &description{bundle: b}
	}
	var specs []catalog.BundleSpec
	err := s.withClient(ctx, func(c *client) error {
		err := callEach(ctx, descriptions, func(ctx context.Context, d *description) error {
			d.spec, d.err = describeBundle(ctx, c, snapshot.Package(d.bundle.Package()), d.bundle)
			return nil
		})
		for _, d := range descriptions {
			err = cmp.Or(err, d.err)
			if d.spec != nil {
				specs = append(specs, *d.spec)
			}
		}
		return err
	})
	return specs, err
}

func describeBundle(ctx context.Context, c *client, p *catalog.Package, b *catalog.Bundle) (*catalog.BundleSpec, error) {
	spec := catalog.BundleSpec{Package: p.Name(), Name: b.Name()}
	i := slices.IndexFunc(p.Channels(), func(c *catalog.Channel) bool { return c.Bundle(b.Name()) != nil })
	if i < 0 {
		return &spec, nil // the server finds a bundle only by its channel
	}
	whole, err := c.getBundle(ctx, p.Name(), p.Channels()[i].Name(), b.Name())
	if err != nil {
		return nil, err
	}
	if whole.BundlePath != b.Image() {
		return nil, fmt.Errorf("bundle %q has changed since the catalog was read", b.Name())
	}
	return new(withMetadata(spec, whole.CsvJson, c.limits)), nil
}
