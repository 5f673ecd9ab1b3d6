package image

import (
	"cmp"
	"context"
	"errors"
	"io/fs"
	"net"
	"path"
	"sync"
	"time"

	"github.com/google/go-containerregistry/pkg/name"

	"github.com/bulkhead/bulkhead/catalog"
	"github.com/bulkhead/bulkhead/catalog/internal/memo"
	"github.com/bulkhead/bulkhead/catalog/internal/source"
	"github.com/bulkhead/bulkhead/internal/document"
)

const (
	manifestsFolder = "/manifests"
	bundleTimeout   = time.Minute
)

// pulledBundles is what a Source remembers of the bundles that it has pulled.
type pulledBundles struct {
	recent   memo.Manifests[name.Digest]
	failures memo.Failures[name.Reference]
	silent   memo.Failures[name.Repository] // mirrors are per repository, so a dead host may spare others
}

// PullBundle implements [catalog.Puller], with the Source's credentials, mirrors,
// cache and limits; Reference and Folder play no part. It gives up after a minute.
// For [catalog.FetchPause] after a failure it fails at once: for that image or, if
// the registry did not answer, for its whole repository.
func (s *Source) PullBundle(ctx context.Context, image string) (files [][]byte, err error) {
	ref, err := parseReference(image)
	if err != nil {
		return nil, err
	}
	if pinned, ok := ref.(name.Digest); ok {
		if files, held := s.bundles.recent.Get(pinned); held {
			return files, nil
		}
	}
	if err := cmp.Or(s.bundles.failures.Get(ref), s.bundles.silent.Get(ref.Context())); err != nil {
		return nil, err
	}
	bounded, cancel := context.WithTimeout(ctx, bundleTimeout)
	defer cancel()
	answered := false
	err = s.withManifest(bounded, ref, func(manifest offer) (err error) {
		answered = true
		files, err = s.bundleFiles(ref, manifest)
		return err
	})
	network, _ := errors.AsType[net.Error](err)
	switch {
	case err == nil || ctx.Err() != nil:
	case !answered && network != nil && network.Timeout():
		s.bundles.silent.Put(ref.Context(), err, catalog.FetchPause)
	default:
		s.bundles.failures.Put(ref, err, catalog.FetchPause)
	}
	return files, err
}

// bundleFiles leaves out subfolders, as OLM does.
func (s *Source) bundleFiles(ref name.Reference, manifest offer) ([][]byte, error) {
	pinned := ref.Context().Digest(manifest.Digest.String())
	if files, held := s.bundles.recent.Get(pinned); held {
		return files, nil
	}
	bounds := s.bounds()
	bounds.folderBytes, bounds.folderLimit = s.Limits.WithDefaults().ObjectBytes, document.ObjectBytes
	folder, err := s.archive(s.contentOf(manifest, manifestsFolder, bounds))
	if err != nil {
		return nil, err
	}
	entries, err := fs.ReadDir(folder, folder.root())
	if err != nil {
		return nil, source.Errorf(catalog.ReasonInvalidContent, "its %s is not a folder", manifestsFolder)
	}
	var files [][]byte
	for _, entry := range entries {
		if entry.IsDir() {
			continue
		}
		file, err := fs.ReadFile(folder, path.Join(folder.root(), entry.Name()))
		if err != nil {
			return nil, err
		}
		files = append(files, file)
	}
	s.bundles.recent.Put(pinned, files)
	return files, nil
}

// rereader finds the manifests that a catalog's bundles hold inline. It keeps the
// catalog's folder for a short while after each, since more are likely to be wanted.
type rereader struct {
	source *Source
	key    contentKey

	mu     sync.Mutex
	folder *archive
	drop   *time.Timer
}

func (r *rereader) manifests(ctx context.Context, b *catalog.Bundle, at catalog.Position) ([][]byte, error) {
	const linger = 30 * time.Second
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.drop != nil {
		r.drop.Stop()
	}
	if r.folder == nil {
		folder, err := r.open(ctx)
		if err != nil {
			return nil, err
		}
		r.folder = folder
	}
	defer func() { r.drop = time.AfterFunc(linger, r.release) }()
	return r.folder.catalog(r.source.Limits).Manifests(ctx, b, at)
}

func (r *rereader) release() {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.folder = nil
}

// open returns the folder that the snapshot was read from or, if that is gone, the
// one that the reference names now. Whoever has the snapshot was allowed to pull it.
func (r *rereader) open(ctx context.Context) (folder *archive, err error) {
	if kept, err := openArchive(r.source.disk().get(r.key)); err == nil {
		return kept, nil
	}
	return r.source.currentArchive(ctx)
}
