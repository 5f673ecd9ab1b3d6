package check

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/bulkhead/bulkhead/catalog"
	"github.com/bulkhead/bulkhead/resolver/extension"
	"github.com/bulkhead/bulkhead/resolver/finding"
	"github.com/bulkhead/bulkhead/resolver/kube"
	"github.com/bulkhead/bulkhead/resolver/route"
)

// planExtensions plans beside the routes of OLM v0's namespaces, whose steps may bring in a CRD first.
func (r *Report) planExtensions(ctx context.Context, options RouteOptions, namespaces []*route.Route) ([]*route.Route, error) {
	foresee := r.Cluster.Objects.ForeseeExtensions(r.ExtensionRequest, kube.FindingOptions{Describe: true, Puller: r.Cluster.Puller})
	return route.PlanExtensions(ctx, options.Versions, route.Extensions{
		Request: r.askedExtensions(), Minimal: options.Minimal,
		Fails: func(catalogs extension.Request, before extension.Extension, step extension.Verdict, version string) error {
			for _, f := range foresee(ctx, kube.ExtensionStep{Catalogs: catalogs, Before: before, Verdict: step, OpenShiftVersion: version}) {
				if !slices.Contains(r.Options.Accept.Codes, f.Code) {
					return errors.New(f.Message)
				}
			}
			if slices.Contains(r.Options.Accept.Codes, finding.APIOwnedElsewhere) {
				return nil
			}
			return providedEarlier(step.Bundle, namespaces, version)
		},
	})
}

// providedEarlier says which step of the routes, on a version or before it, provides one of a bundle's kinds.
func providedEarlier(b *catalog.Bundle, routes []*route.Route, version string) error {
	for _, each := range routes {
		last := slices.IndexFunc(each.Stages, func(s route.Stage) bool { return s.Version == version })
		for _, change := range slices.Concat((&route.Route{Stages: each.Stages[:last+1]}).Steps()...) {
			for _, api := range change.Bundle.APIs() {
				if slices.ContainsFunc(b.APIs(), func(own catalog.API) bool { return own.Group == api.Group && own.Kind == api.Kind }) {
					return fmt.Errorf("%s in namespace %s, on OLM v0, will provide %s.%s by then", change.Bundle.Name(), each.Namespace, api.Kind, api.Group)
				}
			}
		}
	}
	return nil
}
