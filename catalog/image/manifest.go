package image

import (
	"fmt"
	"slices"

	v1 "github.com/google/go-containerregistry/pkg/v1"
	"github.com/google/go-containerregistry/pkg/v1/remote"

	"github.com/bulkhead/bulkhead/catalog"
	"github.com/bulkhead/bulkhead/catalog/internal/source"
	"github.com/bulkhead/bulkhead/internal/document"
)

const (
	configsLabel  = "operators.operatorframework.io.index.configs.v1"
	databaseLabel = "operators.operatorframework.io.index.database.v1"
)

// chooseImage takes the first Linux image of an index: a catalog is the same on
// every architecture, and need not have been built for any particular one.
func chooseImage(descriptor *remote.Descriptor) (v1.Image, error) {
	if !descriptor.MediaType.IsIndex() {
		return descriptor.Image()
	}
	index, err := descriptor.ImageIndex()
	if err != nil {
		return nil, err
	}
	manifest, err := index.IndexManifest()
	if err != nil {
		return nil, source.Errorf(catalog.ReasonInvalidContent, "reading its index: %w", err)
	}
	i := slices.IndexFunc(manifest.Manifests, func(d v1.Descriptor) bool {
		return d.MediaType.IsImage() && (d.Platform == nil || d.Platform.OS == "linux")
	})
	if i < 0 {
		return nil, source.Errorf(catalog.ReasonInvalidContent, "its index lists no Linux image")
	}
	return index.Image(manifest.Manifests[i].Digest)
}

// labelledFolder returns the folder that the image's label names.
func labelledFolder(img v1.Image, limits catalog.Limits) (string, error) {
	manifest, err := img.Manifest()
	if err != nil {
		return "", source.Errorf(catalog.ReasonInvalidContent, "reading its manifest: %w", err)
	}
	if size := manifest.Config.Size; size < 0 || size > limits.ObjectBytes {
		return "", source.TooLarge("its configuration", document.ObjectBytes, limits.ObjectBytes)
	}
	config, err := img.ConfigFile()
	if err != nil {
		return "", fmt.Errorf("reading its configuration: %w", err)
	}
	switch labels := config.Config.Labels; {
	case labels[configsLabel] != "":
		return labels[configsLabel], nil
	case labels[databaseLabel] != "":
		return "", source.Errorf(catalog.ReasonInvalidContent, "%w: convert it with opm migrate, or run the image and read it over gRPC", ErrSQLite)
	default:
		return "", source.Errorf(catalog.ReasonInvalidContent, "it is not a catalog image: it has no label %s", configsLabel)
	}
}
