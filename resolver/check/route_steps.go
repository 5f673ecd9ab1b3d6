package check

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"slices"
	"time"

	"github.com/operator-framework/api/pkg/operators/v1alpha1"

	"github.com/bulkhead/bulkhead/catalog"
	"github.com/bulkhead/bulkhead/internal/slice"
	"github.com/bulkhead/bulkhead/resolver"
	"github.com/bulkhead/bulkhead/resolver/finding"
	"github.com/bulkhead/bulkhead/resolver/kube"
	"github.com/bulkhead/bulkhead/resolver/route"
)

// planNamespaces plans, puts the steps to the survey's own judgement, and plans again around those that fail.
// The search knows only what a bundle's metadata shows. The judgement also sees manifests, and other
// namespaces' steps. It returns the errors that are left, which no choice of bundle avoids.
func (r *Report) planNamespaces(ctx context.Context, versions []route.Version, namespaces []route.Namespace) ([]*route.Route, []finding.Finding, error) {
	foresee := r.foresee()
	failing := map[string]map[string]error{} // by namespace and bundle
	again := map[int]bool{}
	for i := range namespaces {
		name := namespaces[i].Request.Namespace
		known, seen := foresee(name), map[string]error{}
		namespaces[i].Fails = func(b *catalog.Bundle) error { return cmp.Or(known(b), seen[b.Name()]) }
		failing[name], again[i] = seen, true
	}
	routes := make([]*route.Route, len(namespaces))
	for {
		indexes := slices.Sorted(maps.Keys(again))
		planned, err := route.Plan(ctx, versions, slice.Map(indexes, func(i int) route.Namespace { return namespaces[i] }))
		if err != nil {
			return nil, nil, err
		}
		for n, i := range indexes {
			routes[i], namespaces[i].Request.Budget = planned[n], planned[n].Budget
		}
		foreseen, err := r.judgeSteps(ctx, versions, routes)
		if err != nil {
			return nil, nil, err
		}
		clear(again)
		for _, f := range foreseen {
			if failsBundle(f) && failing[f.Namespace][f.Cause.Name] == nil && !slices.Contains(r.Options.Accept.Codes, f.Code) {
				failing[f.Namespace][f.Cause.Name] = errors.New(f.Message)
				again[slices.IndexFunc(routes, func(each *route.Route) bool { return each.Namespace == f.Namespace })] = true
			}
		}
		if len(again) == 0 {
			return routes, slices.DeleteFunc(foreseen, failsBundle), nil
		}
	}
}

// foresee leaves out what is accepted, and the faults of OperatorGroups: those are the survey's, and count as repaired.
func (r *Report) foresee() func(namespace string) resolver.Rule {
	ofGroups := []finding.Code{finding.NoOperatorGroup, finding.TooManyOperatorGroups, finding.ServiceAccountMissing}
	return r.Cluster.Objects.Foresee(slices.Concat(ofGroups, r.Options.Accept.Codes)...)
}

// failsBundle reports whether a finding foresees that the bundle in its Cause will not install.
func failsBundle(f finding.Finding) bool {
	return f.Cause.Kind == v1alpha1.ClusterServiceVersionKind && f.Cause.Namespace == f.Namespace && slices.Contains([]finding.Code{
		finding.UnsupportedInstallMode, finding.APIOwnedElsewhere, finding.StoredVersionDropped, finding.SelectorChanged, finding.KubeVersion,
	}, f.Code)
}

// judgeSteps returns the errors that stock OLM would meet in the routes' steps, version by version.
func (r *Report) judgeSteps(ctx context.Context, versions []route.Version, routes []*route.Route) (foreseen []finding.Finding, err error) {
	var earlier []kube.Resolution // what their steps install is there to clash with
	for _, version := range versions {
		var resolutions []kube.Resolution
		taken, waits := map[finding.Reference]bool{}, map[string]bool{}
		for _, each := range routes {
			states := slices.DeleteFunc(slices.Concat(each.Histories...), func(s route.State) bool { return len(s.Steps) == 0 })
			for _, state := range states {
				if state.Version != version.Name {
					continue
				}
				state.Request.Budget = max(each.Budget/time.Duration(len(states)), 1)
				resolutions, waits[each.Namespace] = append(resolutions, kube.Resolution{Request: state.Request}), state.Waits
				for _, change := range slices.Concat(state.Steps...) {
					taken[finding.Reference{Kind: v1alpha1.ClusterServiceVersionKind, Namespace: each.Namespace, Name: change.Bundle.Name()}] = true
				}
			}
		}
		if resolutions == nil {
			continue
		}
		findings, err := r.Cluster.Objects.Findings(ctx, slices.Concat(resolutions, earlier), kube.FindingOptions{
			ForeseenOnly: true, Describe: true, Puller: r.Cluster.Puller, OwnResolver: r.Options.OwnResolver, Unlisted: unlistedKinds(r.Cluster, r.Options),
		})
		if err != nil {
			return nil, err
		}
		for _, resolution := range resolutions {
			earlier = append(earlier, kube.Resolution{Request: resolution.Request, Background: true})
		}
		for _, f := range findings {
			if !bearsOnRoute(f, taken[f.Cause], waits[f.Namespace]) {
				continue
			}
			// What lies behind a second approval is only a warning to the survey, but the route may give that approval.
			if f.Version = version.Name; f.Code != finding.NotChecked {
				f.Severity = resolver.SeverityError
			}
			foreseen = append(foreseen, f)
		}
	}
	return foreseen, nil
}

// bearsOnRoute reports whether a finding about a state on a route concerns the steps that the route takes from
// there. Taken says that it installs the finding's Cause, and waits that further steps await approval.
func bearsOnRoute(f finding.Finding, taken, waits bool) bool {
	switch {
	case f.Code == finding.NotChecked:
		return f.Action.Supply != finding.InputKubeVersion // the search has checked that
	case failsBundle(f):
		return taken
	}
	return f.Severity == resolver.SeverityError || f.Code == finding.RefusedByOLM && !waits
}
