package catalog

import (
	"bytes"
	"context"
	"errors"
	"fmt"

	"github.com/bulkhead/bulkhead/internal/document"
)

// ErrNoManifests says that a catalog does not hold a bundle's manifests, and that
// there was no Puller to get them. It is no failure.
var ErrNoManifests = errors.New("the catalog does not hold the bundle's manifests")

// Puller gets manifests from bundles' images, as an image.Source does.
type Puller interface {
	// PullBundle returns the files in the image's /manifests folder. It bounds its
	// own waits, and what it reads.
	PullBundle(ctx context.Context, image string) ([][]byte, error)
}

// Manifests returns the objects that a bundle installs, each as JSON. It takes
// them from the catalog if that has them, and otherwise through the puller, which
// may be nil. With neither, the error is [ErrNoManifests]. Any other error is a
// failure to get this bundle's.
//
// A snapshot holds only the manifests of bundles without an image. For the others
// it goes back to its source, with a deadline and a pause after a failure as in
// [Snapshot.Describe], and keeps the latest 32 MiB. A bundle that is not the
// snapshot's, or any if s is nil, can only be pulled.
func (s *Snapshot) Manifests(ctx context.Context, b *Bundle, puller Puller) ([][]byte, error) {
	limits := Limits{}.WithDefaults()
	if s != nil && s.fetcher != nil {
		limits = s.fetcher.limits
	}
	if inline := b.Manifests(); len(inline) > 0 {
		return splitManifests(inline, limits)
	}
	var objects [][]byte
	err := ErrNoManifests
	if s != nil && b.hasManifests && s.holds(b) {
		objects, err = s.fetcher.fetchManifests(ctx, b, s.Position(b.pkg, "", b.name))
	}
	if err == nil || puller == nil || b.image == "" {
		return objects, err
	}
	files, pullErr := puller.PullBundle(ctx, b.image)
	switch {
	case pullErr == nil:
		return splitManifests(files, limits)
	case errors.Is(err, ErrNoManifests) || ctx.Err() != nil:
		return nil, pullErr
	}
	return nil, fmt.Errorf("%w; %w", err, pullErr)
}

func (f *fetcher) fetchManifests(ctx context.Context, b *Bundle, at Position) ([][]byte, error) {
	if err := f.takeTurn(ctx); err != nil {
		return nil, err
	}
	defer f.endTurn()
	objects, held := f.recent.Get(b)
	if !held {
		if err := f.paused(b); err != nil {
			return nil, err
		}
		blamed, err := f.ask(ctx, func(ctx context.Context) error {
			files, err := f.manifests(ctx, b, at)
			if err == nil && len(files) > 0 {
				objects, err = splitManifests(files, f.limits)
			}
			return err
		})
		if blamed && ReasonOf(err) == ReasonTimeout {
			f.failures.Put(nil, err, FetchPause)
		} else if blamed {
			f.failures.Put(b, err, FetchPause)
		}
		if err != nil {
			return nil, err
		}
		f.recent.Put(b, objects)
	}
	if objects == nil {
		return nil, ErrNoManifests
	}
	return objects, nil
}

// splitManifests returns the documents of the files, which together may be as large as one object.
func splitManifests(files [][]byte, limits Limits) ([][]byte, error) {
	var objects [][]byte
	var size int64
	for _, file := range files {
		err := document.Each(file, limits.stream(), func(doc document.Document) error {
			if size += int64(len(doc.JSON)); size > limits.ObjectBytes {
				return fmt.Errorf("their size is %w of %d bytes", document.ObjectBytes, limits.ObjectBytes)
			}
			objects = append(objects, bytes.Clone(doc.JSON))
			return nil
		})
		if err != nil {
			reason := ReasonInvalidContent
			if errors.Is(err, document.ErrTooLarge) {
				reason = ReasonTooLarge
			}
			return nil, &Error{Reason: reason, Err: fmt.Errorf("the bundle's manifests cannot be read: %w", err)}
		}
	}
	if len(objects) == 0 {
		return nil, &Error{Reason: ReasonInvalidContent, Err: errors.New("the bundle's manifests are empty")}
	}
	return objects, nil
}
