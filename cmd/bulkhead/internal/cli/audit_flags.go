package cli

import (
	"context"
	"fmt"
	"slices"

	"github.com/spf13/cobra"

	"github.com/bulkhead/bulkhead/catalog"
	"github.com/bulkhead/bulkhead/internal/redact"
	"github.com/bulkhead/bulkhead/internal/slice"
	"github.com/bulkhead/bulkhead/resolver/audit"
)

// auditFlags are the inputs of an audit, which list also makes.
type auditFlags struct {
	sources    loaderFlags
	effort     effortFlags
	background []string
	packages   []string
	connect    bool
}

func (f *auditFlags) addTo(cmd *cobra.Command) {
	cmd.Flags().StringArrayVar(&f.background, "with", nil, "take dependencies from the catalog at `LOCATION` too; repeat it, best first")
	f.sources.addTo(cmd)
	f.effort.addTo(cmd, "package")
}

// read takes the location of the catalog, and perhaps of an older one.
func (f *auditFlags) read(ctx context.Context, c Console, locations ...string) (audit.Request, error) {
	if err := f.effort.validate(); err != nil {
		return audit.Request{}, err
	}
	loader, err := f.sources.loader(c)
	if err != nil {
		return audit.Request{}, err
	}
	snapshots, err := loader.Read(ctx, slices.Concat(locations, f.background)...)
	if err != nil {
		return audit.Request{}, err
	}
	request := audit.Request{
		Catalog: snapshots[0], Background: snapshots[len(locations):],
		Packages: f.packages, Budget: f.effort.budget, SATOnly: f.effort.satOnly,
	}
	if f.connect {
		request.Puller = loader.Puller()
	}
	if len(locations) > 1 {
		request.Since = snapshots[1]
	}
	for _, name := range f.packages {
		if err := findPackage(name, snapshots[:len(locations)]); err != nil {
			return audit.Request{}, err
		}
	}
	return request, nil
}

func findPackage(name string, snapshots []*catalog.Snapshot) error {
	if slices.ContainsFunc(snapshots, func(s *catalog.Snapshot) bool { return s.Package(name) != nil }) {
		return nil
	}
	return fmt.Errorf("the catalog has no package %s%s", redact.Quote(name), suggestName(name, slice.Map(snapshots[0].Packages(), (*catalog.Package).Name)))
}
