package cli

import (
	"os"
	"path/filepath"
	"time"

	"github.com/spf13/cobra"

	"github.com/bulkhead/bulkhead/cmd/bulkhead/internal/catalogs"
	"github.com/bulkhead/bulkhead/cmd/bulkhead/internal/usage"
)

// loaderFlags say how a catalog is read, wherever it is.
type loaderFlags struct{ catalogs.Loader }

func (f *loaderFlags) addTo(cmd *cobra.Command) {
	flags, limits, defaults := cmd.Flags(), &f.Limits, f.Limits.WithDefaults()
	flags.StringVar(&f.CacheDir, "cache-dir", "", "keep pulled catalogs in `FOLDER`; \"\" for none (default: bulkhead, in the user's cache folder)")
	if folder, err := os.UserCacheDir(); err == nil {
		f.CacheDir = filepath.Join(folder, "bulkhead")
	}
	flags.DurationVar(&f.Timeout, "catalog-timeout", 2*time.Minute, "time allowed for each catalog")
	flags.Int64Var(&limits.CatalogBytes, "max-catalog-bytes", defaults.CatalogBytes, "limit on one catalog or file, after decompression")
	flags.Int64Var(&limits.ObjectBytes, "max-object-bytes", 0, "limit on one object (default 32 MiB in a catalog, 256 MiB under -f)")
	flags.Int64Var(&limits.AliasBytes, "max-alias-bytes", defaults.AliasBytes, "limit on what one document's YAML aliases expand to")
	flags.IntVar(&limits.Depth, "max-depth", defaults.Depth, "limit on nesting")
	flags.IntVar(&limits.ConstraintBytes, "max-constraint-bytes", defaults.ConstraintBytes, "limit on one olm.constraint")
	flags.Uint64Var(&limits.CELCost, "max-cel-cost", defaults.CELCost, "limit on one evaluation of a CEL rule")
}

// loader checks the flags, and returns the run's one loader.
func (f *loaderFlags) loader(c Console) (*catalogs.Loader, error) {
	switch l := f.Limits; {
	case f.Timeout <= 0:
		return nil, usage.Errorf("--catalog-timeout must be positive")
	case min(l.CatalogBytes, l.ObjectBytes, l.AliasBytes, int64(l.Depth), int64(l.ConstraintBytes)) < 0:
		return nil, usage.Errorf("a --max limit cannot be negative")
	case c.Progress:
		f.Progress = c.Stderr
	}
	return &f.Loader, nil
}
