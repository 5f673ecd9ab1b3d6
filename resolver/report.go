package resolver

import (
	"slices"
	"strings"

	"github.com/bulkhead/bulkhead/catalog"
	"github.com/bulkhead/bulkhead/internal/text"
	"github.com/bulkhead/bulkhead/solver"
)

func (r *resolution) result() (*Result, error) {
	result := &Result{Subscriptions: make([]Verdict, len(r.subs)), Changes: r.changes()}
	for i := range r.installs {
		if in := &r.installs[i]; r.nodes[in.v].picked {
			result.Kept = append(result.Kept, in.Bundle)
		}
	}
	for _, view := range r.views {
		if view.Err != nil {
			failure := &CatalogError{Catalog: view.ID, Reason: catalog.ReasonOf(view.Err), Stale: view.Usable(), Err: view.Err}
			result.CatalogErrors = append(result.CatalogErrors, failure)
		}
	}
	for i := range r.subs {
		s := &r.subs[i]
		if err := r.judge(s, &result.Subscriptions[s.position]); err != nil {
			return nil, err
		}
	}
	result.Problems = r.problems()
	return result, nil
}

func (r *resolution) judge(s *subscription, v *Verdict) error {
	*v = Verdict{Subscription: s.Name, Outcome: s.outcome(), Adopted: s.adopted, Provisional: r.provisionalSubscription(s)}
	if s.install != nil {
		v.Installed, v.Bundle = s.install.Bundle, s.install.Bundle
	}
	var why string
	switch {
	case s.moves():
		if v.Bundle = r.nodes[s.ending()].bundle; s.taken > 0 {
			v.PassedOver = r.nodes[s.offers[0].v].bundle
		}
	case v.Outcome == OutcomeUpToDate:
	case s.fault != "":
		if v.Reason, why = s.fault, r.wordFault(s); s.fault == ReasonCatalogUnavailable {
			v.Awaiting = s.Catalog
		}
	case !r.mayMove(s):
		v.Reason, v.Awaiting, why = ReasonAwaitingCatalog, r.views[s.setAside.view].ID, r.wordSetAside(s.setAside)
	default:
		proof, err := r.refute(s, s.candidates[:1])
		if err != nil {
			return err
		}
		v.Reason, why = proof.reason(), r.wordRefutation(proof)
	}
	v.Message = r.wordVerdict(s, v, why)
	v.Deprecations = s.deprecations(v.Bundle)
	return nil
}

// channel returns the one channel that s is on, if that is known.
func (s *subscription) channel() *catalog.Channel {
	switch {
	case s.moves():
		return s.offers[s.taken].channel
	case len(s.channels) == 1:
		return s.channels[0]
	case s.install != nil:
		return s.headed()
	}
	return nil
}

func (s *subscription) deprecations(ending *catalog.Bundle) []catalog.Deprecation {
	if s.pkg == nil {
		return nil
	}
	if ending != nil && !s.moves() {
		ending = s.pkg.Bundle(ending.Name())
	}
	return deprecations(s.pkg, s.channel(), ending)
}

func deprecations(pkg *catalog.Package, channel *catalog.Channel, b *catalog.Bundle) (notices []catalog.Deprecation) {
	if pkg.Deprecation() != "" {
		notices = append(notices, catalog.Deprecation{Package: pkg.Name(), Message: pkg.Deprecation()})
	}
	if channel != nil && channel.Deprecation() != "" {
		notices = append(notices, catalog.Deprecation{Package: pkg.Name(), Channel: channel.Name(), Message: channel.Deprecation()})
	}
	if b != nil && b.Deprecation() != "" {
		notices = append(notices, catalog.Deprecation{Package: pkg.Name(), Bundle: b.Name(), Message: b.Deprecation()})
	}
	return notices
}

func (r *resolution) channelOf(pick solver.Pick) *catalog.Channel {
	if s := r.choices[pick.Choice].sub; s != nil {
		return s.offers[s.taken].channel
	}
	return r.nodes[pick.Var].bundle.Channel()
}

func (r *resolution) changes() []Change {
	count := 0
	for _, pick := range r.solution.Picks {
		if !r.isInstalled(pick.Var) {
			r.nodes[pick.Var].change, count = count, count+1
		}
	}
	if count == 0 {
		return nil
	}
	changes := make([]Change, count)
	for _, pick := range r.solution.Picks {
		n := &r.nodes[pick.Var]
		if r.isInstalled(pick.Var) {
			continue
		}
		view, change := r.views[n.view], &changes[n.change]
		*change = Change{Bundle: n.bundle, Catalog: view.ID, Channel: r.channelOf(pick), Provisional: r.provisionalChange(pick)}
		change.Deprecations = deprecations(view.Snapshot.Package(n.bundle.Package()), change.Channel, n.bundle)
		if pick.Owner >= 0 {
			change.RequiredBy = r.nodes[r.solution.Picks[pick.Owner].Var].bundle
			change.Requirement = r.choices[pick.Choice].requirement
			change.NewSubscription = r.newSubscriptionName(change, changes[:n.change])
		}
	}
	for i := range r.subs {
		if s := &r.subs[i]; s.moves() {
			change := &changes[r.nodes[s.ending()].change]
			if change.Subscriptions = append(change.Subscriptions, s.Name); s.install != nil && change.Replaces == nil {
				change.Replaces = s.install.Bundle
			}
		}
	}
	return changes
}

// newSubscriptionName follows OLM's pattern wherever that gives a valid, unused name.
func (r *resolution) newSubscriptionName(change *Change, earlier []Change) string {
	pkg := change.Bundle.Package()
	parts := []string{pkg, change.Channel.Name(), change.Catalog.Name, change.Catalog.Namespace}
	name := text.ObjectName(strings.Join(parts, "-"))
	taken := slices.ContainsFunc(earlier, func(c Change) bool { return c.NewSubscription == name })
	for i := range r.subs {
		if r.subs[i].Package == pkg {
			return ""
		}
		taken = taken || r.subs[i].Name == name
	}
	if taken {
		return text.ObjectName(strings.Join(parts, "/")) // invalid as it stands, so it gains a hash
	}
	return name
}
