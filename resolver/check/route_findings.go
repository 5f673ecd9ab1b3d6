package check

import (
	"fmt"
	"slices"

	"github.com/operator-framework/api/pkg/operators/v1alpha1"

	"github.com/bulkhead/bulkhead/catalog"
	"github.com/bulkhead/bulkhead/internal/slice"
	"github.com/bulkhead/bulkhead/internal/text"
	"github.com/bulkhead/bulkhead/resolver"
	"github.com/bulkhead/bulkhead/resolver/extension"
	"github.com/bulkhead/bulkhead/resolver/finding"
	"github.com/bulkhead/bulkhead/resolver/imageset"
	"github.com/bulkhead/bulkhead/resolver/route"
)

// uncured returns the survey's findings, less those that the routes cure or answer.
// Only what is named here is ever dropped, so an error of a new kind is a gap.
func (r *Route) uncured() []finding.Finding {
	cured := map[finding.Subject]bool{} // the operators, and their namespaces, whose verdict a route changes
	for _, f := range r.Report.Findings {
		if r.curesVerdict(f) {
			cured[operatorIn(f)], cured[finding.Subject{Namespace: f.Namespace}] = true, true
		}
	}
	return slices.DeleteFunc(slices.Clone(r.Report.Findings), func(f finding.Finding) bool {
		switch f.Code {
		case finding.BlocksClusterUpgrade, finding.NewerChannel:
			return true
		case finding.RefusedByOLM:
			return f.Cause.Kind == v1alpha1.SubscriptionKind && cured[finding.Subject{Namespace: f.Cause.Namespace, Subscription: f.Cause.Name}]
		case finding.ResolutionFailed:
			return cured[finding.Subject{Namespace: f.Namespace}]
		case finding.ExtensionFailed:
			return f.Consequence && cured[operatorIn(f)]
		}
		return r.curesVerdict(f) || failsBundle(f) && r.avoids(f)
	})
}

func operatorIn(f finding.Finding) finding.Subject {
	if f.Extension != "" {
		return finding.Subject{Extension: f.Extension}
	}
	return finding.Subject{Namespace: f.Namespace, Subscription: f.Subscription}
}

// freed returns the route of a finding's operator, if that gets it past the present version.
func (r *Route) freed(f finding.Finding) *route.Route {
	operator := operatorIn(f)
	for _, each := range r.Routes {
		if each.Namespace == operator.Namespace && each.Extension == operator.Extension && (f.Subscription != "" || f.Extension != "") &&
			!slices.ContainsFunc(each.Stops, func(stop finding.Finding) bool { return operatorIn(stop) == operator && stop.Version == r.Versions[0] }) {
			return each
		}
	}
	return nil
}

// curesVerdict reports whether a finding is a verdict on an operator's spec, which its route leaves behind.
func (r *Route) curesVerdict(f finding.Finding) bool {
	switch resolver.Reason(f.Code) {
	case resolver.ReasonChannelNotFound, resolver.ReasonChannelInvalid, resolver.ReasonPackageNotFound, resolver.ReasonBundleNotFound,
		resolver.ReasonNoUpgradePath, resolver.ReasonOutOfRange, resolver.ReasonIneligible, resolver.ReasonMissingDependency, resolver.ReasonConflict,
		extension.ReasonUnsupportedDependency, extension.ReasonAmbiguousCatalog:
		return r.freed(f) != nil
	}
	return false
}

// avoids reports whether a route gets by without installing, on the present version, a bundle that would fail there.
func (r *Route) avoids(f finding.Finding) bool {
	own := r.freed(f)
	if own == nil {
		return false
	}
	present := route.Route{Stages: own.Stages[:1]}
	return !slices.ContainsFunc(slices.Concat(present.Steps()...), func(c resolver.Change) bool { return c.Bundle.Name() == f.Cause.Name })
}

// addOwn adds the routes' findings to the survey's. Foreseen are those of their steps.
func (r *Route) addOwn(foreseen []finding.Finding) {
	for _, each := range r.Routes {
		for i, stop := range each.Stops {
			each.Stops[i].Position = r.Report.Cluster.Objects.Position(objectOf(stop))
		}
		r.Report.own(each.Stops)
		for _, stop := range each.Stops {
			if !r.follows(stop) {
				stop.Message = r.wordStop(stop)
				r.Findings = append(r.Findings, withoutFalseLacks(stop, r.catalogs()))
			}
		}
		r.add(r.refusals(each)...)
		r.add(r.loosePins(each)...)
		for _, id := range each.Provisional {
			r.add(finding.Finding{
				Code: finding.Code(resolver.ReasonAwaitingCatalog), Severity: resolver.SeverityError,
				Subject: finding.Subject{Namespace: each.Namespace, Extension: each.Extension}, Cause: referenceTo(id),
				Message: "catalog " + id.String() + " could not be read in full, and could change the route",
				Next:    "supply its content", Action: finding.Action{Supply: finding.InputCatalog},
			})
		}
	}
	r.add(slices.DeleteFunc(foreseen, r.blamesHeld)...)
	for _, v := range r.options.Versions[1:] {
		later := r.Report.Cluster
		later.Catalogs = v.Catalogs
		for _, f := range catalogFindings(later, r.Report.Options) {
			f.Version, f.Message = v.Name, "for "+v.Name+", "+f.Message
			r.add(f)
		}
	}
}

func (r *Route) wordStop(stop finding.Finding) string {
	switch {
	case stop.Action.Supply != "" || resolver.Reason(stop.Code).Transient():
		return "it cannot be planned for " + stop.Version + ": " + stop.Message
	case stop.Version == r.Versions[0]:
		return "it cannot be brought up to date even on " + stop.Version + ": " + stop.Message
	}
	return "it has no route to " + stop.Version + ": " + stop.Message
}

// add takes in the findings that tell of a new cause.
func (r *Route) add(findings ...finding.Finding) {
	for _, f := range r.Report.own(findings) {
		if f = withoutFalseLacks(f, r.catalogs()); !slices.ContainsFunc(r.Findings, func(known finding.Finding) bool {
			return known.Code == f.Code && known.Cause == f.Cause && known.Unchecked == f.Unchecked && (known.Subject == f.Subject || f.Code == finding.NotChecked)
		}) {
			r.Findings = append(r.Findings, f)
		}
	}
}

// follows reports whether a stop on the present version only repeats a gap that the survey found in that operator.
func (r *Route) follows(stop finding.Finding) bool {
	return stop.Version == r.Versions[0] && slices.ContainsFunc(r.Findings, func(f finding.Finding) bool {
		same := f.Code == stop.Code || stop.Code == finding.StepFails && (stop.Bundles[0] == f.Cause.Name || slices.Contains(f.Bundles, stop.Bundles[0]))
		return same && f.Version == "" && operatorIn(f) == operatorIn(stop) && f.Severity == resolver.SeverityError
	})
}

// objectOf returns the object that declares a finding's operator.
func objectOf(f finding.Finding) finding.Reference {
	switch {
	case f.Extension != "":
		return finding.Reference{Kind: "ClusterExtension", Name: f.Extension}
	case f.Subscription != "":
		return finding.Reference{Kind: v1alpha1.SubscriptionKind, Namespace: f.Namespace, Name: f.Subscription}
	}
	return finding.Reference{Kind: f.Cause.Kind, Namespace: f.Namespace, Name: f.Cause.Name}
}

// blamesHeld reports whether OLM refuses a step for a subscription that the route knows to be held.
// A switch may free that one first, so [Route.refusals] reports such cases instead.
func (r *Route) blamesHeld(f finding.Finding) bool {
	if f.Code != finding.RefusedByOLM {
		return false
	}
	own := r.Routes[slices.IndexFunc(r.Routes, func(each *route.Route) bool { return each.Namespace == f.Namespace })]
	held := slices.Concat(own.Stages[slices.Index(r.Versions, f.Version)].Arrival.Held, own.Stops)
	return slices.ContainsFunc(held, func(h finding.Finding) bool {
		return f.Cause == objectOf(h) && h.Subscription != "" || h.Code == finding.Code(resolver.ReasonCatalogNotFound) && f.Cause.Kind == v1alpha1.CatalogSourceKind
	})
}

// refusals has an error for each version on which a route counts on upgrades that stock OLM will not make,
// because a neighbour's channel, package or catalog is missing until later. A stop that is a gap counts as repaired.
func (r *Route) refusals(own *route.Route) (refusals []finding.Finding) {
	if r.Report.Options.OwnResolver {
		return nil
	}
	var stopped []finding.Finding
	for _, stage := range own.Stages {
		for _, stop := range own.Stops {
			if stop.Version == stage.Version && stop.Accepted != "" {
				stopped = append(stopped, stop)
			}
		}
		steps := (&route.Route{Stages: []route.Stage{stage}}).Steps()
		for _, held := range slices.Concat(stage.Arrival.Held, stopped) {
			freed := slices.ContainsFunc(stage.Switches, func(s route.Switch) bool { return s.Subscription == held.Subscription && s.After == 0 })
			repaired := slices.ContainsFunc(own.Stops, func(stop finding.Finding) bool {
				return stop.Subscription == held.Subscription && stop.Version == stage.Version && stop.IsGap()
			})
			if len(steps) == 0 || freed || repaired || !route.StopsNamespace(held) {
				continue
			}
			refusals = append(refusals, finding.Finding{
				Code: finding.RefusedByOLM, Severity: resolver.SeverityError, Subject: finding.Subject{Namespace: own.Namespace},
				Version: stage.Version, Cause: objectOf(held), Position: r.Report.Cluster.Objects.Position(objectOf(held)),
				Message: text.Plain(fmt.Sprintf("on %s, OLM will resolve nothing in %s, and so not install %s, while subscription %q is held: %s",
					stage.Version, own.Namespace, text.Bundle(steps[0][0].Bundle), held.Subscription, held.Message)),
				Next: text.Plain(fmt.Sprintf("delete subscription %q for that time, which leaves its operator running, or move it to a namespace of its own", held.Subscription)),
			})
		}
	}
	return refusals
}

// catalogs returns those of every version.
func (r *Route) catalogs() []catalog.View {
	return slice.Map(r.sources(), func(s imageset.Source) catalog.View { return s.View })
}
