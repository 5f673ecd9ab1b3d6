// Package image reads a file-based catalog straight from a container image,
// without running it and without writing to disk.
package image

import (
	"cmp"
	"context"
	"fmt"
	"net/http"
	"slices"
	"sync/atomic"

	"github.com/google/go-containerregistry/pkg/authn"
	"github.com/google/go-containerregistry/pkg/name"
	v1 "github.com/google/go-containerregistry/pkg/v1"
	"github.com/google/go-containerregistry/pkg/v1/remote"

	"github.com/bulkhead/bulkhead/catalog"
	"github.com/bulkhead/bulkhead/catalog/fbc"
	"github.com/bulkhead/bulkhead/catalog/internal/source"
)

const (
	configsLabel  = "operators.operatorframework.io.index.configs.v1"
	databaseLabel = "operators.operatorframework.io.index.database.v1"
)

// Source pulls a catalog image whenever its digest has changed. It is safe for
// concurrent use, and must not be copied or modified once used.
type Source struct {
	// Reference names the image by tag or digest, as in example.com/catalog:v1.
	Reference string
	// Keychain supplies credentials. The default, [authn.DefaultKeychain], finds
	// those that docker login or podman login saved.
	Keychain authn.Keychain
	// Transport sends the requests. The default trusts the system's certificate
	// authorities, and keeps no connection open between calls.
	Transport http.RoundTripper
	// ImageBytes bounds all of the layers, after decompression. Default: 8 GiB.
	ImageBytes int64
	// Limits apply to the catalog's folder, which is held in memory, compressed,
	// while it is read.
	Limits catalog.Limits

	last atomic.Pointer[pull]
	_    [0]func()
}

type pull struct {
	digest   v1.Hash
	snapshot *catalog.Snapshot
}

// Snapshot implements [catalog.Source]. If the image's digest is unchanged, it
// fetches only the manifest and returns the previous snapshot.
func (s *Source) Snapshot(ctx context.Context) (*catalog.Snapshot, error) {
	if s.Reference == "" {
		return nil, source.Errorf(catalog.ReasonNoLocation, "no image is given")
	}
	ref, err := name.ParseReference(s.Reference)
	if err != nil { // it quotes the reference, which may hold a password
		return nil, source.Errorf(catalog.ReasonSpecInvalidError, "the image reference is not of the form host/repository:tag or host/repository@digest, with the repository in lower case")
	}
	snapshot, err := s.pull(ctx, ref)
	if err != nil {
		return nil, source.Failure(ctx, ref.String(), err)
	}
	return snapshot, nil
}

func (s *Source) pull(ctx context.Context, ref name.Reference) (*catalog.Snapshot, error) {
	transport, keychain := s.Transport, s.Keychain
	if transport == nil {
		own := source.NewTransport()
		defer own.CloseIdleConnections()
		transport = own
	}
	if keychain == nil {
		keychain = authn.DefaultKeychain
	}
	ctx, cancel := context.WithCancel(ctx) // ends whichever of the HTTPS and HTTP probes lost
	defer cancel()
	descriptor, err := remote.Get(ref, remote.WithContext(ctx), remote.WithTransport(transport), remote.WithAuthFromKeychain(keychain),
		remote.WithRetryBackoff(remote.Backoff{Steps: 1})) // the pauses between retries would ignore ctx
	if err != nil {
		return nil, err
	}
	if last := s.last.Load(); last != nil && last.digest == descriptor.Digest {
		return last.snapshot, nil
	}
	img, err := chooseImage(descriptor)
	if err != nil {
		return nil, err
	}
	limits := s.Limits.WithDefaults()
	root, err := catalogFolder(img, limits)
	if err != nil {
		return nil, err
	}
	files, err := extract(img, root, limits.CatalogBytes, cmp.Or(s.ImageBytes, 8<<30))
	if err != nil {
		return nil, err
	}
	snapshot, err := fbc.Source{FS: files, Root: root, Limits: limits}.Snapshot(ctx)
	if err == nil {
		s.last.Store(&pull{descriptor.Digest, snapshot})
	}
	return snapshot, err
}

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

// catalogFolder returns the folder that the image's label names.
func catalogFolder(img v1.Image, limits catalog.Limits) (string, error) {
	manifest, err := img.Manifest()
	if err != nil {
		return "", source.Errorf(catalog.ReasonInvalidContent, "reading its manifest: %w", err)
	}
	if size := manifest.Config.Size; size < 0 || size > limits.ObjectBytes {
		return "", source.TooLarge("its configuration", limits.ObjectBytes)
	}
	config, err := img.ConfigFile()
	if err != nil {
		return "", fmt.Errorf("reading its configuration: %w", err)
	}
	switch labels := config.Config.Labels; {
	case labels[configsLabel] != "":
		return relative(labels[configsLabel]), nil
	case labels[databaseLabel] != "":
		return "", source.Errorf(catalog.ReasonInvalidContent, "it holds only a SQLite catalog: convert it with opm migrate, or run the image and read it over gRPC")
	default:
		return "", source.Errorf(catalog.ReasonInvalidContent, "it is not a catalog image: it has no label %s", configsLabel)
	}
}
