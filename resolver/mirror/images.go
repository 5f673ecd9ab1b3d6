package mirror

import (
	"context"
	"fmt"
	"maps"
	"slices"

	"github.com/distribution/reference"

	"github.com/bulkhead/bulkhead/catalog"
)

// Image is an image to copy.
type Image struct {
	// Reference is as the catalog writes it.
	Reference string
	// Malformed says that it is no valid reference, so no tool can copy it.
	Malformed bool
	// Tagged says that it has no digest, so a mirror rule for digests does not redirect it.
	Tagged bool
	// Bundles names those that are or use it, sorted.
	Bundles []string
}

// Images returns the bundles' own and related images, each once, by reference.
// It calls [catalog.Snapshot.Describe] for them, and fails if some bundle's
// related images are still unknown: a shorter list would look complete.
func Images(ctx context.Context, bundles []Bundle) ([]Image, error) {
	if err := describe(ctx, bundles); err != nil {
		return nil, err
	}
	users := map[string][]string{}
	for _, b := range bundles {
		related, known := b.Bundle.RelatedImages()
		if !known && b.Bundle.Err() != nil {
			return nil, fmt.Errorf("the images of %s in catalog %s are not known: %w", b.Bundle.Name(), b.Catalog.ID, b.Bundle.Err())
		}
		if !known {
			return nil, fmt.Errorf("catalog %s does not give the related images of %s: read it from its image or its files", b.Catalog.ID, b.Bundle.Name())
		}
		for _, image := range append([]string{b.Bundle.Image()}, related...) {
			users[image] = append(users[image], b.Bundle.Name())
		}
	}
	delete(users, "") // an inline bundle has no image of its own
	images := make([]Image, 0, len(users))
	for _, image := range slices.Sorted(maps.Keys(users)) {
		named, err := reference.ParseNormalizedNamed(image)
		_, pinned := named.(reference.Digested)
		slices.Sort(users[image])
		images = append(images, Image{Reference: image, Malformed: err != nil, Tagged: err == nil && !pinned, Bundles: slices.Compact(users[image])})
	}
	return images, nil
}

// describe makes one call for each catalog.
func describe(ctx context.Context, bundles []Bundle) error {
	batches := map[*Catalog][]*catalog.Bundle{}
	for _, b := range bundles {
		batches[b.Catalog] = append(batches[b.Catalog], b.Bundle)
	}
	for _, b := range bundles {
		if _, err := b.Catalog.Snapshot.Describe(ctx, batches[b.Catalog]...); err != nil {
			return fmt.Errorf("fetching related images from catalog %s: %w", b.Catalog.ID, err)
		}
		delete(batches, b.Catalog)
	}
	return nil
}
