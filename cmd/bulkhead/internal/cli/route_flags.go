package cli

import (
	"context"
	"path"

	"github.com/spf13/cobra"

	"github.com/bulkhead/bulkhead/cmd/bulkhead/internal/clusters"
	"github.com/bulkhead/bulkhead/cmd/bulkhead/internal/usage"
	"github.com/bulkhead/bulkhead/internal/redact"
	"github.com/bulkhead/bulkhead/resolver"
	"github.com/bulkhead/bulkhead/resolver/check"
	"github.com/bulkhead/bulkhead/resolver/route"
)

const versionHelp = clusters.VersionMark + ` in a location stands for each version; a location without it serves them all.
On a live cluster or with --connect, a catalog needs no --catalog if its image is tagged with the
present version, or follows olm.catalogImageTemplate.`

// routeFlags say where clusters are to go, and by what way.
type routeFlags struct {
	to, versions []string
	minimal      bool
	avoid        []string
}

func (f *routeFlags) addTo(cmd *cobra.Command) {
	flags := cmd.Flags()
	flags.StringSliceVar(&f.to, "to", nil, "the OpenShift `VERSION` to reach, from each cluster's own")
	flags.StringSliceVar(&f.versions, "versions", nil, "the versions from the present one on, as `V,V...`; 4.19=4.18 is 4.19 with 4.18's catalogs")
	flags.BoolVar(&f.minimal, "minimal", false, "where approval is Manual, take only the upgrades that the cluster's upgrade forces")
	flags.StringArrayVar(&f.avoid, "avoid-channel", nil, "never switch to a channel that matches `GLOB` (repeatable)")
}

// given reports whether a route was asked for.
func (f *routeFlags) given() bool { return len(f.to)+len(f.versions) > 0 }

func (f *routeFlags) upgrade() (u clusters.Upgrade, err error) {
	flag, listed := "--versions", f.versions
	switch {
	case !f.given():
		return u, usage.Errorf("give the version to reach, as --to 4.20, or with the present one, as --versions 4.18,4.20")
	case len(f.to) > 0 && len(f.versions) > 0:
		return u, usage.Errorf("give --to or --versions, not both")
	case len(f.to) > 0:
		flag, listed = "--to", f.to
	}
	if u.Versions, err = route.Series(listed...); err != nil {
		return u, usage.Errorf("%s: %w", flag, err)
	}
	for _, glob := range f.avoid {
		if _, err := path.Match(glob, ""); err != nil {
			return u, usage.Errorf("--avoid-channel %s: %w", redact.Quote(glob), err)
		}
	}
	u.Anywhere, u.Minimal = len(f.to) > 0, f.minimal
	return u, nil
}

// plan reads the clusters and their catalogs, and returns a route for each.
func (f *routeFlags) plan(ctx context.Context, c Console, from *clusterFlags) (*clusters.Fleet, []*check.Route, error) {
	upgrade, err := f.upgrade()
	if err != nil {
		return nil, nil, err
	}
	fleet, options, err := from.open(ctx, c)
	if err != nil {
		return nil, nil, err
	}
	policy := options.Policy
	options.Policy = func(r *resolver.Request) {
		policy(r)
		r.Rules, r.AvoidChannels = nil, f.avoid // the flags' rules are about the present version
	}
	routes, err := fleet.Route(ctx, upgrade, options)
	return fleet, routes, err
}
