package cli

import (
	"context"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/bulkhead/bulkhead/catalog"
	"github.com/bulkhead/bulkhead/internal/text"
	"github.com/bulkhead/bulkhead/resolver"
	"github.com/bulkhead/bulkhead/resolver/audit"
)

func newAuditCommand(c Console) *cobra.Command {
	cmd := &cobra.Command{
		Use:   "audit LOCATION",
		Short: "Find whom a catalog leaves unable to install or upgrade",
		Long: "Follow the upgrades of everyone who could be using a catalog, and report who is stranded,\n" +
			"what cannot be installed, and what is lost on the way.\n\n" + locationHelp,
		Example: "  bulkhead audit ./catalog --since docker://registry.example/catalog:latest",
		Args:    arguments(1, 1, "give the LOCATION of one catalog"),
	}
	var flags auditFlags
	var threshold failOn
	since := cmd.Flags().String("since", "", "report only what is new since the catalog at `LOCATION`, whose users count too")
	cmd.Flags().StringSliceVar(&flags.packages, "package", nil, "report only on these `PACKAGES`")
	output := addOutput(cmd, withData(func(r auditReport) auditReport { return r },
		formats[auditReport]{"table": writeAuditTable, "markdown": writeAuditMarkdown}))
	threshold.addTo(cmd)
	flags.addTo(cmd)
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		locations := args
		if cmd.Flags().Changed("since") { // even if empty, as from an unset variable
			locations = append(locations, *since)
		}
		request, err := flags.read(cmd.Context(), c, locations...)
		if err != nil {
			return err
		}
		flags.describe(cmd.Context(), c, request.Catalog, request.Since)
		found, err := audit.Run(cmd.Context(), request)
		if err != nil {
			return err
		}
		if err := output.write(c, newAuditReport(request, found, args[0])); err != nil {
			return err
		}
		return threshold.judge(each(found.Findings, func(f audit.Finding) resolver.Severity { return f.Severity }))
	}
	return cmd
}

// auditFlags are the inputs of an audit, which list also makes.
type auditFlags struct {
	sources    sourceFlags
	effort     effortFlags
	background []string
	packages   []string
}

func (f *auditFlags) addTo(cmd *cobra.Command) {
	cmd.Flags().StringArrayVar(&f.background, "with", nil, "take dependencies from the catalog at `LOCATION` too; repeat it, best first")
	f.effort.addTo(cmd, "package")
	f.sources.addTo(cmd)
}

// read takes the location of the catalog, and perhaps of an older one.
func (f *auditFlags) read(ctx context.Context, c Console, locations ...string) (audit.Request, error) {
	if err := f.effort.validate(); err != nil {
		return audit.Request{}, err
	}
	snapshots, err := f.sources.read(ctx, c, slices.Concat(locations, f.background)...)
	if err != nil {
		return audit.Request{}, err
	}
	request := audit.Request{
		Catalog: snapshots[0], Background: snapshots[len(locations):],
		Packages: f.packages, Budget: f.effort.budget, SATOnly: f.effort.satOnly,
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
	return fmt.Errorf("the catalog has no package %s%s", quoteUnlessSecret(name), suggestName(name, each(snapshots[0].Packages(), (*catalog.Package).Name)))
}

// suggestName names what got misspells or is a part of, to end a message.
func suggestName(got string, names []string) string {
	near := text.Near(got, names)
	for _, name := range names {
		if strings.Contains(strings.ToLower(name), strings.ToLower(got)) && !slices.Contains(near, name) {
			near = append(near, name)
		}
	}
	if near == nil {
		return ""
	}
	return "; did you mean " + text.List(near, "or", 4) + "?"
}

// describe fetches the install modes that a registry server does not list. Those
// that it cannot fetch stay unknown, and reports say so.
func (f *auditFlags) describe(ctx context.Context, c Console, snapshots ...*catalog.Snapshot) {
	ctx, cancel := context.WithTimeout(ctx, f.sources.timeout)
	defer cancel()
	for _, s := range snapshots {
		if s == nil {
			continue
		}
		var bundles []*catalog.Bundle
		for _, p := range s.Packages() {
			if f.packages == nil || slices.Contains(f.packages, p.Name()) {
				bundles = append(bundles, p.Bundles()...)
			}
		}
		if _, err := s.Describe(ctx, bundles...); err != nil {
			c.warn("some install modes could not be fetched: " + err.Error())
		}
	}
}

// positionIn names a file as the user would reach it from the working directory.
func positionIn(location string, at catalog.Position) catalog.Position {
	path, err := filepath.Abs(location)
	if at.File != "" && err == nil && !strings.Contains(location, "://") {
		at.File = filepath.ToSlash(filepath.Join(location, strings.TrimPrefix(at.File, filepath.Base(path))))
	}
	return at
}
