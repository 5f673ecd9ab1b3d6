package cli

import (
	"github.com/spf13/cobra"

	"github.com/bulkhead/bulkhead/catalog"
)

func addLimitFlags(cmd *cobra.Command, limits *catalog.Limits) {
	flags, defaults := cmd.Flags(), limits.WithDefaults()
	flags.Int64Var(&limits.CatalogBytes, "max-catalog-bytes", defaults.CatalogBytes, "limit on one catalog or file, after decompression")
	flags.Int64Var(&limits.ObjectBytes, "max-object-bytes", 0, "limit on one object (default 32 MiB in a catalog, 256 MiB under -f)")
	flags.Int64Var(&limits.AliasBytes, "max-alias-bytes", defaults.AliasBytes, "limit on what one document's YAML aliases expand to")
	flags.IntVar(&limits.Depth, "max-depth", defaults.Depth, "limit on nesting")
	flags.IntVar(&limits.ConstraintBytes, "max-constraint-bytes", defaults.ConstraintBytes, "limit on one olm.constraint")
	flags.Uint64Var(&limits.CELCost, "max-cel-cost", defaults.CELCost, "limit on one evaluation of a CEL rule")
}

func validateLimits(l catalog.Limits) error {
	if min(l.CatalogBytes, l.ObjectBytes, l.AliasBytes, int64(l.Depth), int64(l.ConstraintBytes)) < 0 {
		return usagef("a --max limit cannot be negative")
	}
	return nil
}
