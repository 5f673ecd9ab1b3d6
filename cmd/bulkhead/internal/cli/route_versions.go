package cli

import (
	"context"
	"strings"

	"github.com/spf13/cobra"

	"github.com/bulkhead/bulkhead/cmd/bulkhead/internal/clusters"
	"github.com/bulkhead/bulkhead/cmd/bulkhead/internal/usage"
	"github.com/bulkhead/bulkhead/internal/slice"
	"github.com/bulkhead/bulkhead/resolver/route"
)

const (
	versionHelp = clusters.VersionMark + ` in a location stands for each version; a location without it serves them all.
On a live cluster or with --connect, a catalog whose image is tagged with the present version needs no --catalog.`
)

// versionsFlag is the flag --versions.
type versionsFlag []string

func (v *versionsFlag) addTo(cmd *cobra.Command) {
	cmd.Flags().StringSliceVar((*[]string)(v), "versions", nil, "the OpenShift versions to pass through, the present one first, as `V,V...`")
}

// open checks the versions, before and after it opens the state.
func (v versionsFlag) open(ctx context.Context, c Console, flags *clusterFlags) (*state, error) {
	for i := range v {
		v[i] = strings.TrimPrefix(strings.TrimSpace(v[i]), "v")
	}
	if len(v) > 0 {
		if _, err := route.Plan(ctx, slice.Map(v, func(name string) route.Version { return route.Version{Name: name} }), nil); err != nil {
			return nil, usage.Errorf("--versions: %s", strings.TrimPrefix(err.Error(), "invalid request: "))
		}
	}
	fleet, options, err := flags.open(ctx, c)
	if err != nil {
		return nil, err
	}
	s := &state{Cluster: fleet.Clusters[0], fleet: fleet, options: options, loader: flags.inputs.Loader}
	if present := clusters.MinorOf(s.OpenShiftVersion); len(v) > 0 && present != "" && present != clusters.MinorOf(v[0]) {
		return nil, usage.Errorf("the cluster is on %s, so --versions must start with %s", s.OpenShiftVersion, present)
	}
	return s, nil
}
