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
	"github.com/google/go-containerregistry/pkg/v1/remote/transport"

	"github.com/bulkhead/bulkhead/catalog"
	"github.com/bulkhead/bulkhead/catalog/fbc"
	"github.com/bulkhead/bulkhead/catalog/internal/source"
	"github.com/bulkhead/bulkhead/internal/document"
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
	// CacheDir, if set, is a folder under which what is pulled is kept by digest, up
	// to 1 GiB, so that other Sources and later runs neither download nor parse it.
	// No fault in it fails a pull.
	CacheDir string
	// ImageBytes bounds all of the layers, after decompression. Default: 8 GiB, or
	// eight times Limits.CatalogBytes if that is more.
	ImageBytes int64
	// Limits apply to the catalog's folder, which is held in memory, compressed,
	// while it is read.
	Limits catalog.Limits

	cacheBytes int64  // if set, in place of 1 GiB
	program    string // if set, it stands for another build
	last       atomic.Pointer[pull]
	bundles    pulledBundles
}

// content is one folder of one image, as a registry has just offered it.
type content struct {
	manifest offer
	folder   string // "" for the one that a label names
	bounds   bounds
	key      contentKey
}

// contentKey identifies content by its manifest and folder, the limits under which
// it was extracted, and the repository that served it. So only someone whom that
// repository gives the manifest can arrive at the key.
type contentKey [sha256.Size]byte

func (s *Source) contentOf(manifest offer, folder string, bounds bounds) content {
	identity := fmt.Appendf(nil, "%q %q %#v %d %s", manifest.from.Name(), folder, bounds, s.Limits.WithDefaults().ObjectBytes, manifest.Manifest)
	return content{manifest, folder, bounds, sha256.Sum256(identity)}
}

type pull struct {
	key      contentKey
	snapshot *catalog.Snapshot
}

// Snapshot implements [catalog.Source]. If the image's digest is unchanged, it
// fetches only the manifest and returns the previous snapshot.
func (s *Source) Snapshot(ctx context.Context) (*catalog.Snapshot, error) {
	var snapshot *catalog.Snapshot
	err := s.withCatalog(ctx, func(c content) (err error) {
		if last := s.last.Load(); last != nil && last.key == c.key {
			snapshot = last.snapshot
			return nil
		}
		snapshot, err = s.load(ctx, c)
		if err == nil {
			s.last.Store(&pull{c.key, snapshot})
		}
		return err
	})
	return snapshot, err
}

// Walk implements [fbc.Walker]. Without a CacheDir it pulls the image anew.
func (s *Source) Walk(ctx context.Context, visit func(fbc.Object) error) error {
	folder, err := s.currentArchive(ctx)
	if err != nil {
		return err
	}
	return fbc.Source(folder.catalog(s.Limits)).Walk(ctx, visit)
}

func (s *Source) currentArchive(ctx context.Context) (folder *archive, err error) {
	err = s.withCatalog(ctx, func(c content) error {
		folder, err = s.archive(c)
		return err
	})
	return folder, err
}

// withCatalog finds what Reference names now, and keeps the registry at hand during use.
func (s *Source) withCatalog(ctx context.Context, use func(content) error) error {
	ref, err := parseReference(s.Reference)
	if err != nil {
		return err
	}
	return s.withManifest(ctx, ref, func(manifest offer) error {
		return use(s.contentOf(manifest, s.Folder, s.bounds()))
	})
}

func parseReference(image string) (name.Reference, error) {
	if image == "" {
		return nil, source.Errorf(catalog.ReasonNoLocation, "no image is given")
	}
	ref, err := name.ParseReference(image)
	if err != nil { // it quotes the reference, which may hold a password
		return nil, source.Errorf(catalog.ReasonSpecInvalidError, "the image reference is not of the form host/repository:tag or host/repository@digest, with the repository in lower case")
	}
	return ref, nil
}

// withManifest fetches an image's manifest, and keeps the registry at hand during use.
func (s *Source) withManifest(ctx context.Context, ref name.Reference, use func(offer) error) error {
	client := newClient(s)
	defer client.close()
	requests, cancel := context.WithCancel(ctx) // ends whichever of the HTTPS and HTTP probes lost
	defer cancel()
	manifest, err := client.manifest(requests, ref)
	if err == nil {
		err = use(manifest)
	}
	if answer, answered := errors.AsType[*transport.Error](err); answered {
		err = &catalog.Error{Reason: catalog.ReasonOf(err), Status: answer.StatusCode, Err: err}
	}
	if err != nil {
		return source.Failure(ctx, ref.String(), err)
	}
	return nil
}

func (s *Source) disk() diskCache { return openDiskCache(s.CacheDir, cmp.Or(s.cacheBytes, 1<<30)) }

// archive returns the content, from the disk or else from the registry.
func (s *Source) archive(c content) (*archive, error) {
	disk := s.disk()
	if kept, err := openArchive(disk.get(c.key)); err == nil {
		return kept, nil
	}
	img, err := chooseImage(c.manifest.Descriptor)
	if err != nil {
		return nil, err
	}
	folder := c.folder
	if folder == "" {
		folder, err = labelledFolder(img, s.Limits.WithDefaults())
		if err != nil {
			return nil, err
		}
	}
	zipped, err := extract(img, relative(folder), c.bounds)
	if err != nil {
		return nil, err
	}
	disk.put(c.key, zipped)
	return openArchive(zipped)
}

func (s *Source) bounds() bounds {
	catalogBytes := s.Limits.WithDefaults().CatalogBytes
	if s.ImageBytes != 0 {
		return bounds{catalogBytes, s.ImageBytes, document.CatalogBytes, "ImageBytes"}
	}
	return bounds{catalogBytes, 8 * min(max(catalogBytes, 1<<30), math.MaxInt64/8), document.CatalogBytes, document.CatalogBytes}
}
