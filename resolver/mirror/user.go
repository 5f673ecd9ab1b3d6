package mirror

import (
	"context"
	"path"
	"slices"

	"github.com/bulkhead/bulkhead/catalog"
	"github.com/bulkhead/bulkhead/resolver"
	"github.com/bulkhead/bulkhead/resolver/finding"
)

// user is something whose upgrades the mirror must serve, such as a namespace on one
// version. Pruning, a present mirror and oc-mirror's configuration are all judged by
// following each user again, on other content.
type user struct {
	// full is its way on the full catalogs.
	full way
	// follow gives its way with each catalog's content exchanged.
	follow func(context.Context, exchange) (way, error)
	// version is set on a route, whose later actions rely on exactly these steps.
	version string
}

// exchange returns what is to stand in for a usable catalog's snapshot.
type exchange func(catalog.View) *catalog.Snapshot

func (e exchange) applyTo(views []catalog.View) []catalog.View {
	views = slices.Clone(views)
	for i, view := range views {
		if view.Usable() {
			views[i].Snapshot = e(view)
		}
	}
	return views
}

// way is what a user goes through.
type way struct {
	steps [][]use
	// rests are the entries that it needs without installing them, such as the one that it ends on.
	rests []use
	ends  []end
}

// use is a channel's entry that a subject needs.
type use struct {
	subject finding.Subject
	// view is the full catalog, even on a way that was followed on other content.
	view catalog.View
	// channel is nil if an extension takes a bundle that is in none.
	channel    *catalog.Channel
	bundle     *catalog.Bundle
	requiredBy *catalog.Bundle
}

// end is where a subject comes to rest.
type end struct {
	subject finding.Subject
	// view is the full catalog of pkg.
	view catalog.View
	pkg  string
	// installed words what it then has, or is "".
	installed string
	state     endState
	reason    resolver.Reason
	message   string
}

// endState ranks ends from best to worst.
type endState int

const (
	atHead endState = iota // or waiting for an approval
	pinned                 // by its own version range, or by another's requirement
	stuck
)

func (w way) uses() []use { return append(slices.Concat(w.steps...), w.rests...) }

func (w way) end(subject finding.Subject) (end, bool) {
	if i := slices.IndexFunc(w.ends, func(e end) bool { return e.subject == subject }); i >= 0 {
		return w.ends[i], true
	}
	return end{}, false
}

// worseEnds returns the ends that are worse than on the full way. A dependency that only this way has counts if it is stuck.
func (w way) worseEnds(full way) (worse []end) {
	for _, e := range w.ends {
		other, found := full.end(e.subject)
		// A dependency that could not be installed anyway need not be mirrored.
		alike := other.reason == resolver.ReasonConflict && e.reason == resolver.ReasonMissingDependency
		if e.state > other.state && !alike && (found || e.state == stuck) {
			worse = append(worse, e)
		}
	}
	return worse
}

// stepsNotIn returns the uses that the other way does not make in the same step.
func (w way) stepsNotIn(other way) (only []use) {
	for i, step := range w.steps {
		for _, u := range step {
			if i >= len(other.steps) || !slices.ContainsFunc(other.steps[i], u.same) {
				only = append(only, u)
			}
		}
	}
	return only
}

func (u use) same(other use) bool {
	return u.view.ID == other.view.ID && (u.subject.Extension != "" || u.channel.Name() == other.channel.Name()) &&
		u.bundle.Package() == other.bundle.Package() && u.bundle.Name() == other.bundle.Name()
}

// difference is a subject that fares otherwise on other content than on the full catalogs.
type difference struct {
	subject finding.Subject
	view    catalog.View
	pkg     string
	// end is where it comes to rest, if that is worse. Otherwise it only takes other steps.
	end *end
	// words follow the subject in a sentence.
	words string
	user  *user
}

// undecided reports whether the budget ran out, so that the subject may fare the same after all.
func (d difference) undecided() bool { return d.end != nil && d.end.reason == resolver.ReasonUndecided }

// differences follows a user on other content. It lists the worse ends, and then the other steps.
func (u *user) differences(ctx context.Context, other exchange) ([]difference, error) {
	w, err := u.follow(ctx, other)
	if err != nil {
		return nil, err
	}
	var all []difference
	for _, e := range w.worseEnds(u.full) {
		all = append(all, difference{e.subject, e.view, e.pkg, &e, "would not be up to date: " + e.message, u})
	}
	for _, lost := range u.full.stepsNotIn(w) {
		all = append(all, difference{lost.subject, lost.view, lost.bundle.Package(), nil, "would miss its step to " + lost.bundle.Name(), u})
	}
	for _, extra := range w.stepsNotIn(u.full) {
		all = append(all, difference{extra.subject, extra.view, extra.bundle.Package(), nil, "would take another step, to " + extra.bundle.Name(), u})
	}
	return all, nil
}

// addUser keeps all that a user needs.
func (s *Set) addUser(u user) {
	s.users = append(s.users, u)
	for _, use := range u.full.uses() {
		if use.channel != nil {
			s.catalog(use.view).keep(use.channel, use.bundle)
		}
	}
}

// wordSubject gives "namespace/subscription", after the cluster's name if there is one.
func wordSubject(s finding.Subject) string {
	return path.Join(s.Cluster, s.Namespace, s.Subscription, s.Extension)
}
