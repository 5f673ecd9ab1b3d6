package registry

import (
	"cmp"
	"context"
	"slices"

	"github.com/operator-framework/operator-registry/pkg/api"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"

	"github.com/bulkhead/bulkhead/catalog"
	"github.com/bulkhead/bulkhead/catalog/internal/source"
	"github.com/bulkhead/bulkhead/internal/document"
)

// description is the outcome of asking about one bundle.
type description struct {
	bundle *catalog.Bundle
	spec   catalog.BundleSpec
	err    error
}

// describe returns a spec for each bundle that the server answered for, with the
// Err of one that it refused, and the first failure to get an answer.
func (s Source) describe(ctx context.Context, snapshot *catalog.Snapshot, bundles []*catalog.Bundle) ([]catalog.BundleSpec, error) {
	descriptions := make([]*description, len(bundles))
	for i, b := range bundles {
		descriptions[i] = &description{bundle: b, err: context.Canceled} // unless it is asked for
	}
	var specs []catalog.BundleSpec
	err := s.withClient(ctx, func(c *client) error {
		_ = callEach(ctx, descriptions, func(ctx context.Context, d *description) error { // each holds its own error
			whole, err := c.wholeBundle(ctx, snapshot, d.bundle)
			d.spec, d.err = withMetadata(catalog.BundleSpec{Package: d.bundle.Package(), Name: d.bundle.Name()}, whole.GetCsvJson(), c.limits), err
			return nil
		})
		var unanswered error
		for _, d := range descriptions {
			switch {
			case d.err == nil:
				specs = append(specs, d.spec)
			case ctx.Err() != nil || status.Code(d.err) == codes.Unavailable || catalog.ReasonOf(d.err) == catalog.ReasonTimeout:
				unanswered = cmp.Or(unanswered, d.err)
			default:
				d.spec.Err = source.Failure(ctx, s.Address, d.err)
				specs = append(specs, d.spec)
			}
		}
		return unanswered
	})
	return specs, err
}

// manifests returns nil if the server has none for the bundle.
func (s Source) manifests(ctx context.Context, snapshot *catalog.Snapshot, b *catalog.Bundle) (manifests [][]byte, err error) {
	err = s.withClient(ctx, func(c *client) error {
		whole, err := c.wholeBundle(ctx, snapshot, b)
		if err != nil || onlyRebuiltCSV(whole.GetObject()) {
			return err
		}
		for _, object := range whole.GetObject() {
			manifests = append(manifests, []byte(object))
		}
		return nil
	})
	return manifests, err
}

// onlyRebuiltCSV recognises what a server makes of olm.csv.metadata: a lone CSV
// without even an empty list of deployments. It is not what the bundle installs.
func onlyRebuiltCSV(objects []string) bool {
	if len(objects) != 1 {
		return false
	}
	csv := document.Of([]byte(objects[0]))
	return csv.Child("kind").Scalar() == "ClusterServiceVersion" && csv.Child("spec", "install", "spec", "deployments").JSON.Kind() != '['
}

// wholeBundle returns nil for a bundle in no channel, since the server finds one only by its channel.
func (c *client) wholeBundle(ctx context.Context, snapshot *catalog.Snapshot, b *catalog.Bundle) (*api.Bundle, error) {
	channels := snapshot.Package(b.Package()).Channels()
	i := slices.IndexFunc(channels, func(c *catalog.Channel) bool { return c.Bundle(b.Name()) != nil })
	if i < 0 {
		return nil, nil
	}
	whole, err := c.getBundle(ctx, b.Package(), channels[i].Name(), b.Name())
	if err == nil && whole.BundlePath != b.Image() {
		return nil, source.Changed(b)
	}
	return whole, err
}
