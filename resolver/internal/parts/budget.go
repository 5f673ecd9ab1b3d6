package parts

import (
	"context"
	"slices"
	"time"

	"github.com/bulkhead/bulkhead/resolver/internal/decide"
	"github.com/bulkhead/bulkhead/resolver/internal/graph"
	"github.com/bulkhead/bulkhead/resolver/internal/intake"
)

// share divides the time left among some tries. A quarter is kept for what follows them.
func (r *run) share(tries int) time.Duration {
	return time.Until(r.Deadline) / 4 * 3 / time.Duration(tries)
}

// spend gives each unfinished part its share of the time, if that is at least
// twice what it has run out of. Failing that for all of them, it makes the
// undecided ones stand still. It reports whether there was anything to do.
func (r *run) spend(ctx context.Context, parts []*Part) (spent bool) {
	unfinished := slices.DeleteFunc(slices.Clone(parts), func(p *Part) bool { return p.Complete })
	waiting := len(unfinished)
	for _, p := range unfinished {
		allowed := r.share(waiting)
		if r.Deadline.IsZero() || allowed > 2*p.granted {
			r.tryFor(ctx, p, allowed)
			p.granted, spent = allowed, true
		}
		if p.Complete {
			waiting--
		}
	}
	if spent {
		return true
	}
	undecided := slices.DeleteFunc(unfinished, func(p *Part) bool { return p.decided })
	for _, p := range undecided {
		r.rescue(ctx, p, len(undecided))
	}
	r.protectProviders(ctx, undecided, parts)
	return len(undecided) > 0
}

// rescue has all of p stand still, and then frees its members one by one, in the
// order of admission, each if p can still be decided.
func (r *run) rescue(ctx context.Context, p *Part, rescues int) {
	if !p.tried && r.tryQuickly(ctx, p) {
		return
	}
	if r.still.Installs == nil {
		r.still = graph.Still{Installs: map[*intake.Install]bool{}, Subscriptions: map[*intake.Subscription]bool{}}
	}
	installs := slices.DeleteFunc(slices.Clone(p.Installs), func(in *intake.Install) bool { return r.still.Installs[in] || requiresNothing(in) })
	subscriptions := slices.DeleteFunc(slices.Clone(p.Subscriptions), func(s *intake.Subscription) bool { return r.still.Subscriptions[s] || !s.CanMove() })
	for _, in := range installs {
		r.still.Installs[in] = true
	}
	for _, s := range subscriptions {
		r.still.Subscriptions[s] = true
	}
	r.try(ctx, ctx, p, decide.Effort{}) // nothing is left that could take time

	// Freeing the last one after all the others would repeat what has failed.
	left, allFreed := len(installs)+len(subscriptions), true
	decided := func() bool {
		left--
		ok := (left > 0 || !allFreed) && (r.tryQuickly(ctx, p) || r.tryFor(ctx, p, r.share(2*rescues)))
		allFreed = allFreed && ok
		return ok
	}
	for _, in := range installs {
		r.still.Installs[in] = false
		r.still.Installs[in] = !decided()
	}
	for _, s := range subscriptions {
		if !r.still.Installs[s.Install] {
			r.still.Subscriptions[s] = false
			r.still.Subscriptions[s] = !decided()
		}
	}
}

func requiresNothing(in *intake.Install) bool {
	requirements, _ := in.Bundle.CheckedRequirements(ended) // the list serves, checked or not
	return len(requirements) == 0
}

// protectProviders keeps the plan valid for installs whose requirements were not
// looked into: whatever installed bundle may meet one stands still too.
func (r *run) protectProviders(ctx context.Context, rescued, parts []*Part) {
	rules, cancel := context.WithTimeout(ctx, r.share(2))
	defer cancel()
	pinned := map[*intake.Subscription]bool{}
	for _, p := range rescued {
		for _, in := range p.Installs {
			if !r.still.Installs[in] {
				continue
			}
			requirements, _ := in.Bundle.CheckedRequirements(ended) // the list serves, checked or not
			met, unknown := r.units.test(rules, requirements)
			for _, unit := range slices.Concat(met, unknown) {
				for _, s := range unit.Subscriptions {
					pinned[s] = s.Install != nil && s.CanMove() && !r.still.Subscriptions[s]
				}
			}
		}
	}
	for _, p := range parts {
		for _, s := range p.Subscriptions {
			if pinned[s] {
				r.still.Subscriptions[s] = true
				*p = Part{Namespace: p.Namespace}
			}
		}
	}
}
