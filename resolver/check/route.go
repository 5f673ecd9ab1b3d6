package check

import (
	"cmp"
	"context"
	"slices"

	"github.com/operator-framework/api/pkg/operators/v1alpha1"

	"github.com/bulkhead/bulkhead/catalog"
	"github.com/bulkhead/bulkhead/resolver"
	"github.com/bulkhead/bulkhead/resolver/finding"
	"github.com/bulkhead/bulkhead/resolver/internal/upgrades"
	"github.com/bulkhead/bulkhead/resolver/route"
)

// RouteOptions say where a cluster is to go.
type RouteOptions struct {
	// Versions start with the cluster's own. [Cluster.CatalogOn] says where each one's catalogs are.
	Versions []route.Version
	// Minimal approves only what the cluster's upgrade forces, in Manual namespaces and for pinned extensions.
	Minimal bool
	// Images has the image of each later version's catalog, where that is known. An ImageSetConfiguration is matched by them.
	Images map[*catalog.Snapshot]string
}

// Route is the plan for a cluster's upgrade.
type Route struct {
	// Report is the survey that it starts from.
	Report *Report
	// Versions are all that the cluster passes through. There are none if it could not be read.
	Versions []string
	// Routes has those of the report's namespaces, and then those of its extensions.
	Routes []*route.Route
	// Findings are those of the survey that the route does not cure, and then its own, which have
	// a Version. The routes are planned as if the survey's errors had been repaired.
	Findings []finding.Finding

	options RouteOptions
}

// Gaps returns the errors that were not accepted. Stops are among them.
func (r *Route) Gaps() []finding.Finding { return finding.Gaps(r.Findings) }

// Complete reports whether the route can be carried out as it stands.
func (r *Route) Complete() bool { return !slices.ContainsFunc(r.Findings, finding.Finding.IsGap) }

// Route plans the cluster's upgrade, on what the survey has left of each budget. Its errors are those of [route.Plan].
func (r *Report) Route(ctx context.Context, options RouteOptions) (*Route, error) {
	planned := &Route{Report: r, Findings: r.Findings}
	if r.Cluster.Err != nil {
		return planned, nil //nolint:nilerr // The findings have it as a gap.
	}
	versions, err := r.Cluster.everyVersion(options.Versions)
	if err != nil {
		return nil, err
	}
	options.Versions = versions
	planned.options = options
	for _, v := range versions {
		planned.Versions = append(planned.Versions, v.Name)
	}
	namespaces := make([]route.Namespace, len(r.Namespaces))
	for i, ns := range r.Namespaces {
		namespaces[i] = r.toPlan(ns)
		namespaces[i].Minimal = options.Minimal && r.IsManual(ns.Name)
	}
	routes, foreseen, err := r.planNamespaces(ctx, versions, namespaces)
	if err != nil {
		return nil, err
	}
	extensions, err := r.planExtensions(ctx, planned.options, routes)
	if err != nil {
		return nil, err
	}
	planned.Routes = slices.Concat(routes, extensions)
	planned.Findings = planned.uncured()
	planned.addOwn(foreseen)
	reviewed, err := r.reviewImageSets(ctx, planned.users(), planned.sources())
	planned.Findings = append(withoutImageSets(planned.Findings), r.own(reviewed)...)
	return planned, err
}

// IsManual reports whether a namespace's InstallPlans wait for approval, as they all do if one Subscription is Manual.
func (r *Report) IsManual(namespace string) bool {
	return slices.ContainsFunc(r.Cluster.Objects.Subscriptions(namespace), func(s *v1alpha1.Subscription) bool {
		return s.Spec != nil && s.GetInstallPlanApproval() == v1alpha1.ApprovalManual
	})
}

// Approvals counts the InstallPlans that must be approved, and the pins that must be moved.
func (r *Route) Approvals() (n int) {
	for _, each := range r.Routes {
		if each.Extension == "" && r.Report.IsManual(each.Namespace) {
			n += len(each.Steps())
			continue
		}
		for _, stage := range each.Stages {
			n += len(stage.Approvals)
		}
	}
	return n
}

// FewestApprovals returns the Approvals of the minimal route, or the route's own if that would get less far.
// It does not look inside bundles again, and spends what is left of the budgets.
func (r *Route) FewestApprovals(ctx context.Context) (int, error) {
	if r.options.Minimal || r.Approvals() == 0 {
		return r.Approvals(), nil
	}
	var manual []route.Namespace
	foresee := r.Report.foresee()
	for i, ns := range r.Report.Namespaces {
		if r.Report.IsManual(ns.Name) {
			namespace := r.again(i)
			namespace.Fails, namespace.Minimal = foresee(ns.Name), true
			manual = append(manual, namespace)
		}
	}
	routes, err := route.Plan(ctx, r.options.Versions, manual)
	if err != nil {
		return 0, err
	}
	extensions, err := r.Report.planExtensions(ctx, RouteOptions{Versions: r.options.Versions, Minimal: true}, routes)
	minimal := &Route{Report: r.Report, Routes: slices.Concat(routes, extensions)}
	for _, each := range minimal.Routes {
		own := slices.IndexFunc(r.Routes, func(own *route.Route) bool { return own.Namespace == each.Namespace && own.Extension == each.Extension })
		if len(each.Stops) > len(r.Routes[own].Stops) {
			return r.Approvals(), err
		}
	}
	return minimal.Approvals(), err
}

// again returns one of the report's namespaces for another plan, with what its route has left of the budget.
func (r *Route) again(i int) route.Namespace {
	namespace := r.Report.toPlan(r.Report.Namespaces[i])
	namespace.Request.Budget = r.Routes[i].Budget
	return namespace
}

func (r *Report) toPlan(ns Namespace) route.Namespace {
	return route.Namespace{Request: r.asRepaired(ns.Request), Pinned: r.pinned(ns)}
}

// asRepaired returns a namespace's request for every version: without the rules about the present one,
// with upgrades that are under way or have failed as good as done, and with missing CSVs back in place.
func (r *Report) asRepaired(request resolver.Request) resolver.Request {
	ofVersion, _ := versionRules(r.Cluster, r.Options) // the survey made them too, and put them last
	request.Rules = request.Rules[:len(request.Rules)-len(ofVersion)]
	installed, replaced := slices.Clone(request.Installed), map[string]string{}
	for _, in := range installed {
		if in.Replaces != "" && replaced[in.Bundle.Name()] == "" && in.Replaces != in.Bundle.Name() {
			replaced[in.Replaces] = in.Bundle.Name()
		}
	}
	request.Installed = nil
	for _, in := range installed {
		if in.Failed = false; replaced[in.Bundle.Name()] == "" {
			request.Installed = append(request.Installed, in)
		}
	}
	has := func(name string) bool {
		return slices.ContainsFunc(request.Installed, func(in resolver.Installed) bool { return in.Bundle.Name() == name })
	}
	request.Subscriptions = slices.Clone(request.Subscriptions)
	for i := range request.Subscriptions {
		s := &request.Subscriptions[i]
		for range installed {
			s.InstalledCSV = cmp.Or(replaced[s.InstalledCSV], s.InstalledCSV)
		}
		if p := upgrades.Package(request.Catalogs, *s); p != nil && p.Bundle(s.InstalledCSV) != nil && !has(s.InstalledCSV) && !has(s.CurrentCSV) {
			request.Installed = append(request.Installed, resolver.Installed{Bundle: p.Bundle(s.InstalledCSV)})
		}
	}
	return request
}
