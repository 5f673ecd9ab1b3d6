package cli

import (
	"slices"

	"github.com/bulkhead/bulkhead/internal/group"
	"github.com/bulkhead/bulkhead/internal/slice"
	"github.com/bulkhead/bulkhead/resolver"
	"github.com/bulkhead/bulkhead/resolver/finding"
	"github.com/bulkhead/bulkhead/resolver/route"
)

// stop is one cause for which some subscriptions, of any namespaces, do not get through.
type stop struct {
	finding.Finding
	subjects []subject
}

func stopsOf(routes ...*route.Route) []stop {
	var all []stop
	for _, r := range routes {
		for _, o := range r.Stops {
			all = append(all, stop{o, []subject{{r.Namespace, o.Subscription}}})
		}
	}
	type wording struct{ version, message string }
	return slice.Map(group.By(all, func(s stop) wording { return wording{s.Version, s.Message} }), func(alike []stop) stop {
		return stop{alike[0].Finding, slice.Map(alike, func(s stop) subject { return s.subjects[0] })}
	})
}

// open reports whether there may be a route after all, given more input or time.
func (s stop) open() bool {
	return slices.Contains([]resolver.Reason{
		resolver.ReasonUndecided, resolver.ReasonCatalogNotFound, resolver.ReasonCatalogUnavailable, resolver.ReasonAwaitingCatalog,
	}, resolver.Reason(s.Code))
}

func (s stop) words(present string) string {
	who := wordSubjects(s.subjects)
	switch {
	case resolver.Reason(s.Code) == resolver.ReasonUndecided:
		return who + " could not be planned: " + s.Message + " (--budget allows more time)"
	case s.open():
		return who + " could not be planned for " + s.Version + ": " + s.Message
	case s.Version == present:
		return who + " cannot be brought up to date even on " + s.Version + ": " + s.Message
	}
	return who + " cannot follow to " + s.Version + ": " + s.Message
}

// wordReach says how far the cluster can go, given at least one stop.
func wordReach(stops []stop, reach, present string) string {
	certain := slices.ContainsFunc(stops, func(s stop) bool { return !s.open() })
	switch {
	case !certain && (reach == "" || reach == present):
		return "How far the cluster can go is not known"
	case !certain:
		return "With every operator up to date, the cluster can go at least as far as " + reach
	case reach == "":
		return "Not every operator is up to date even on " + present
	case reach == present:
		return "With every operator up to date, the cluster cannot leave " + present
	}
	return "With every operator up to date, the cluster can go as far as " + reach
}
