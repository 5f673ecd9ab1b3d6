// Package image reads a file-based catalog straight from a container image,
// without running it. It follows registries.conf, and writes to disk only if it
// is given a folder for a cache.
package image

import (
	"cmp"
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"math"
	"net/http"
	"sync/atomic"

	"github.com/google/go-containerregistry/pkg/authn"
	"github.com/google/go-containerregistry/pkg/name"
	"github.com/google/go-containerregistry/pkg/v1/remote"

	"github.com/bulkhead/bulkhead/catalog"
	"github.com/bulkhead/bulkhead/catalog/fbc"
	"github.com/bulkhead/bulkhead/catalog/internal/source"
	"github.com/bulkhead/bulkhead/internal/document"
	"github.com/bulkhead/bulkhead/internal/turn"
)

// ErrSQLite is the cause of the failure to read an image of the older kind,
// whose catalog only its own server can read.
var ErrSQLite = errors.New("it holds only a SQLite catalog")

// Source pulls a catalog image whenever its digest has changed. It is safe for
// concurrent use, and must not be copied or modified once used.
type Source struct {
	// Reference names the image by tag or digest, as in example.com/catalog:v1.
	Reference string
	// Folder is where the catalog is in the image. By default a label says.
	Folder string
	// PullSecrets each hold the .dockerconfigjson or .dockercfg of a Kubernetes
	// Secret. Every entry that matches the image is tried, before Keychain.
	PullSecrets [][]byte
	// Keychain supplies credentials. The default finds those that podman login
	// or docker login saved.
	Keychain authn.Keychain
	// OnlyPullSecrets leaves Keychain out, and with it the process's own logins.
	// Set it when someone else chose the image.
	OnlyPullSecrets bool
	// Mirrors are tried before those of registries.conf.
	Mirrors []Mirror
	// Transport sends the requests. The default trusts the system's certificate
	// authorities, and keeps no connection open between calls.
	Transport http.RoundTripper
	// CacheDir, if set, is a folder under which pulled catalogs are kept by digest,
	// up to 1 GiB, for other Sources and later runs. No fault in it fails a pull.
	CacheDir string
	// ImageBytes bounds all of the layers, after decompression. Default: 8 GiB, or
	// eight times Limits.CatalogBytes if that is more.
	ImageBytes int64
	// Limits apply to the catalog's folder, which is held in memory, compressed,
	// while it is read.
	Limits catalog.Limits

	cacheBytes int64 // if set, in place of 1 GiB
	last       atomic.Pointer[pull]
}

// contentKey identifies one folder of one image in one repository.
type contentKey [sha256.Size]byte

type pull struct {
	key      contentKey
	snapshot *catalog.Snapshot
}

// Snapshot implements [catalog.Source]. If the image's digest is unchanged, it
// fetches only the manifest and returns the previous snapshot.
func (s *Source) Snapshot(ctx context.Context) (*catalog.Snapshot, error) {
	var snapshot *catalog.Snapshot
	err := s.withManifest(ctx, func(manifest *remote.Descriptor, key contentKey) error {
		if last := s.last.Load(); last != nil && last.key == key {
			snapshot = last.snapshot
			return nil
		}
		folder, err := s.archive(manifest, key)
		if err != nil {
			return err
		}
		return turn.Do(ctx, func() error {
			snapshot, err = folder.source(s.Limits).Snapshot(ctx)
			if err == nil {
				s.last.Store(&pull{key, snapshot})
			}
			return err
		})
	})
	return snapshot, err
}

// Walk implements [fbc.Walker]. Without a CacheDir it pulls the image anew.
func (s *Source) Walk(ctx context.Context, visit func(fbc.Object) error) error {
	var folder *archive
	err := s.withManifest(ctx, func(manifest *remote.Descriptor, key contentKey) (err error) {
		folder, err = s.archive(manifest, key)
		return err
	})
	if err != nil {
		return err
	}
	return folder.source(s.Limits).Walk(ctx, visit)
}

// withManifest fetches the manifest, and keeps the registry at hand during use.
func (s *Source) withManifest(ctx context.Context, use func(*remote.Descriptor, contentKey) error) error {
	if s.Reference == "" {
		return source.Errorf(catalog.ReasonNoLocation, "no image is given")
	}
	ref, err := name.ParseReference(s.Reference)
	if err != nil { // it quotes the reference, which may hold a password
		return source.Errorf(catalog.ReasonSpecInvalidError, "the image reference is not of the form host/repository:tag or host/repository@digest, with the repository in lower case")
	}
	client := newClient(s)
	defer client.close()
	requests, cancel := context.WithCancel(ctx) // ends whichever of the HTTPS and HTTP probes lost
	defer cancel()
	manifest, err := client.manifest(requests, ref)
	if err == nil {
		err = use(manifest, sha256.Sum256(fmt.Appendf(nil, "%q %q %s", ref.Context().Name(), s.Folder, manifest.Manifest)))
	}
	if err != nil {
		return source.Failure(ctx, ref.String(), err)
	}
	return nil
}

// archive returns the catalog's folder, from the disk or else from the registry.
func (s *Source) archive(manifest *remote.Descriptor, key contentKey) (*archive, error) {
	disk := openDiskCache(s.CacheDir, cmp.Or(s.cacheBytes, 1<<30))
	if kept, err := openArchive(disk.get(key)); err == nil {
		return kept, nil
	}
	img, err := chooseImage(manifest)
	if err != nil {
		return nil, err
	}
	folder := s.Folder
	if folder == "" {
		folder, err = labelledFolder(img, s.Limits.WithDefaults())
		if err != nil {
			return nil, err
		}
	}
	zipped, err := extract(img, relative(folder), s.bounds())
	if err != nil {
		return nil, err
	}
	disk.put(key, zipped)
	return openArchive(zipped)
}

func (s *Source) bounds() bounds {
	catalogBytes := s.Limits.WithDefaults().CatalogBytes
	if s.ImageBytes != 0 {
		return bounds{catalogBytes, s.ImageBytes, "ImageBytes"}
	}
	return bounds{catalogBytes, 8 * min(max(catalogBytes, 1<<30), math.MaxInt64/8), document.CatalogBytes}
}
