package cli

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"time"

	"github.com/spf13/cobra"

	"github.com/bulkhead/bulkhead/cache"
	"github.com/bulkhead/bulkhead/catalog"
	"github.com/bulkhead/bulkhead/internal/redact"
	"github.com/bulkhead/bulkhead/internal/slice"
)

// sourceFlags say how a catalog is read, wherever it is.
type sourceFlags struct {
	timeout time.Duration
	limits  catalog.Limits
	// cacheDir is "" for no disk cache.
	cacheDir string
}

func (f *sourceFlags) addTo(cmd *cobra.Command) {
	f.addReadingFlags(cmd)
	f.addCacheFlag(cmd)
}

func (f *sourceFlags) addCacheFlag(cmd *cobra.Command) {
	cmd.Flags().StringVar(&f.cacheDir, "cache-dir", "", `keep pulled catalogs in `+"`FOLDER`"+`; "" for none (default: bulkhead, in the user's cache folder)`)
	if folder, err := os.UserCacheDir(); err == nil {
		f.cacheDir = filepath.Join(folder, "bulkhead")
	}
}

func (f *sourceFlags) addReadingFlags(cmd *cobra.Command) {
	cmd.Flags().DurationVar(&f.timeout, "catalog-timeout", 2*time.Minute, "time allowed for each catalog")
	addLimitFlags(cmd, &f.limits)
}

func (f *sourceFlags) validate() error {
	if f.timeout <= 0 {
		return usagef("--catalog-timeout must be positive")
	}
	return validateLimits(f.limits)
}

// read loads the catalogs at some locations, side by side, and fails if any does.
func (f *sourceFlags) read(ctx context.Context, c Console, locations ...string) ([]*catalog.Snapshot, error) {
	if err := f.validate(); err != nil {
		return nil, err
	}
	declarations := make([]cache.Declaration, len(locations))
	for i, location := range locations {
		if err := validateLocation(location); err != nil {
			return nil, usageError{err}
		}
		name := strconv.Itoa(i+1) + ": " + redact.Location(location)
		declarations[i] = cache.Declaration{ID: catalog.ID{Name: name}, Source: f.sourceAt(location)}
	}
	attempts, err := f.attempt(ctx, c, declarations)
	if err != nil {
		return nil, err
	}
	for i, a := range attempts {
		if !a.view.Usable() {
			return nil, fmt.Errorf("catalog %s: %w", redact.Location(locations[i]), a.view.Err)
		}
	}
	return slice.Map(attempts, func(a attempt) *catalog.Snapshot { return a.view.Snapshot }), nil
}

// attempt is how the one try at reading a catalog ended.
type attempt struct {
	view   catalog.View
	health cache.Health
}

func (f *sourceFlags) attempt(ctx context.Context, c Console, declarations []cache.Declaration) ([]attempt, error) {
	const never = 365 * 24 * time.Hour // a retry would make the answer depend on timing
	catalogs := cache.New(cache.Options{Timeout: f.timeout, MinBackoff: never, MaxBackoff: never})
	defer catalogs.Close()
	for _, declaration := range declarations {
		source := declaration.Source
		declaration.Source = catalog.SourceFunc(func(ctx context.Context) (*catalog.Snapshot, error) {
			snapshot, err := source.Snapshot(ctx)
			return snapshot, withLimitHint(err)
		})
		catalogs.Set(declaration)
	}
	if err := wait(ctx, catalogs, c); err != nil {
		return nil, err
	}
	views := map[catalog.ID]catalog.View{}
	for _, view := range catalogs.Views() {
		views[view.ID] = view
	}
	return slice.Map(declarations, func(d cache.Declaration) attempt {
		health, _ := catalogs.Health(d.ID)
		return attempt{views[d.ID], health}
	}), nil
}
