// Package catalogs reads the catalogs that a command line or a cluster names, each location once.
package catalogs

import (
	"context"
	"fmt"
	"io"
	"strconv"
	"time"

	"github.com/bulkhead/bulkhead/cache"
	"github.com/bulkhead/bulkhead/catalog"
	"github.com/bulkhead/bulkhead/catalog/image"
	"github.com/bulkhead/bulkhead/cmd/bulkhead/internal/usage"
	"github.com/bulkhead/bulkhead/internal/redact"
	"github.com/bulkhead/bulkhead/internal/slice"
)

// Loader is the one reader of catalogs in a run. It is not safe for concurrent use.
type Loader struct {
	// Timeout is the time allowed for each catalog.
	Timeout time.Duration
	Limits  catalog.Limits
	// CacheDir is "" for no disk cache.
	CacheDir string
	// Progress, if set, is the terminal on which a long wait is shown.
	Progress io.Writer

	// loaded has the attempts of shared declarations, by location.
	loaded map[string]Attempt
	puller *image.Source
}

// Attempt is how the one try at reading a catalog ended.
type Attempt struct {
	View   catalog.View
	Health cache.Health
}

// Read loads the catalogs at some locations, side by side, and fails if any does.
func (l *Loader) Read(ctx context.Context, locations ...string) ([]*catalog.Snapshot, error) {
	declarations := make([]cache.Declaration, len(locations))
	for i, location := range locations {
		if err := validate(location); err != nil {
			return nil, usage.Errorf("%w", err)
		}
		declarations[i] = l.Declare(catalog.ID{Name: redact.Location(location)}, location)
	}
	attempts, err := l.Load(ctx, declarations)
	if err != nil {
		return nil, err
	}
	for _, a := range attempts {
		if !a.View.Usable() {
			return nil, fmt.Errorf("catalog %s: %w", a.View.ID, a.View.Err)
		}
	}
	return slice.Map(attempts, func(a Attempt) *catalog.Snapshot { return a.View.Snapshot }), nil
}

// Declare returns the declaration of the catalog at a valid location.
func (l *Loader) Declare(id catalog.ID, location string) cache.Declaration {
	return cache.Declaration{ID: id, Source: l.Source(location), Location: "given " + location, Shared: true}
}

// Puller returns what pulls bundles' images with the user's own logins.
func (l *Loader) Puller() catalog.Puller {
	if l.puller == nil {
		l.puller = &image.Source{Limits: l.Limits, CacheDir: l.CacheDir}
	}
	return l.puller
}

// Load tries each declaration once, side by side; their IDs may repeat. One that is Shared has the
// outcome of any other of its Location, in this call or an earlier one. Load fails only if ctx ends.
func (l *Loader) Load(ctx context.Context, declarations []cache.Declaration) ([]Attempt, error) {
	const never = 365 * 24 * time.Hour // a retry would make the answer depend on timing
	store := cache.New(cache.Options{Timeout: l.Timeout, MinBackoff: never, MaxBackoff: never})
	defer store.Close()
	slot := func(i int) catalog.ID {
		return catalog.ID{Namespace: strconv.Itoa(i), Name: declarations[i].ID.String()}
	}
	if l.loaded == nil {
		l.loaded = map[string]Attempt{}
	}
	for i, d := range declarations {
		if _, known := l.loaded[d.Location]; !known || !d.Shared {
			d.ID, d.PollInterval = slot(i), 0
			store.Set(d)
		}
	}
	if err := l.wait(ctx, store); err != nil {
		return nil, err
	}
	attempts := make([]Attempt, len(declarations))
	for i, d := range declarations {
		a := l.loaded[d.Location]
		if health, tried := store.Health(slot(i)); tried {
			a = Attempt{store.Views(slot(i).Namespace)[0], health}
		}
		if d.Shared {
			l.loaded[d.Location] = a
		}
		a.View.ID, a.View.Priority, a.Health.UID = d.ID, d.Priority, d.UID
		attempts[i] = a
	}
	return attempts, nil
}
