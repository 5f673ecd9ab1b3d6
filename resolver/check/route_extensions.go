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

// planExtensions plans each beside the routes of OLM v0's namespaces and of the extensions before it, whose steps may bring in the same CRD.
func (r *Report) planExtensions(ctx context.Context, options RouteOptions, namespaces []*route.Route) (routes []*route.Route, err error) {
	foresee := r.Cluster.Objects.ForeseeExtensions(r.ExtensionRequest, kube.FindingOptions{Describe: true, Puller: r.Cluster.Puller})
	fails := func(catalogs extension.Request, before extension.Extension, step extension.Verdict, version string) error {
		for _, f := range foresee(ctx, kube.ExtensionStep{Catalogs: catalogs, Before: before, Verdict: step, OpenShiftVersion: version}) {
			if !slices.Contains(r.Options.Accept.Codes, f.Code) {
				return errors.New(f.Message)
			}
		}
		if slices.Contains(r.Options.Accept.Codes, finding.APIOwnedElsewhere) {
			return nil
		}
		return providedByOthers(step.Bundle, slices.Concat(namespaces, routes), version)
	}
	request := r.askedExtensions()
	for one := range slices.Chunk(request.Extensions, 1) {
		request.Extensions = one
		planned, err := route.PlanExtensions(ctx, options.Versions, route.Extensions{Request: request, Minimal: options.Minimal, Fails: fails})
		if err != nil {
			return nil, err
		}
		routes = append(routes, planned...)
	}
	return routes, nil
}

// providedByOthers says which step of the routes provides one of a bundle's kinds. OLM v0 would take a CRD over,
// so its steps count only up to the version. Of two extensions, whichever comes second fails.
func providedByOthers(b *catalog.Bundle, routes []*route.Route, version string) error {
	for _, each := range routes {
		stages, whose := each.Stages, "for extension "+each.Extension+","
		if each.Extension == "" {
			stages = stages[:slices.IndexFunc(stages, func(s route.Stage) bool { return s.Version == version })+1]
			whose = "in namespace " + each.Namespace + ", on OLM v0,"
		}
		for _, change := range slices.Concat((&route.Route{Stages: stages}).Steps()...) {
			for _, api := range change.Bundle.APIs() {
				if slices.ContainsFunc(b.APIs(), func(own catalog.API) bool { return own.Group == api.Group && own.Kind == api.Kind }) {
					return fmt.Errorf("%s, %s will provide %s.%s too", change.Bundle.Name(), whose, api.Kind, api.Group)
				}
			}
		}
	}
	return nil
}
