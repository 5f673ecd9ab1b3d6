package parts

import (
	"context"
	"slices"

	"github.com/bulkhead/bulkhead/resolver/internal/decide"
	"github.com/bulkhead/bulkhead/resolver/internal/graph"
	"github.com/bulkhead/bulkhead/resolver/internal/intake"
)

// mostRescueTries bounds a rescue, whose quick tries do not look at the clock.
// It is enough to single out a few hard members among thousands.
const mostRescueTries = 64

// rescue is one attempt to decide as much as possible of a part that ran out of time.
type rescue struct {
	*run
	part   *Part
	others int // rescues that share the time left, this one included
	tries  int
}

// member is something that can stand still: an install's requirements, or else a subscription.
type member struct {
	install      *intake.Install
	subscription *intake.Subscription
}

// decide has all of the part stand still, and then frees what it can, in the order of admission.
func (r *rescue) decide(ctx context.Context) {
	if !r.part.tried && r.tryQuickly(ctx, r.part) {
		return
	}
	var members []member
	for _, in := range r.part.Installs {
		if !r.still.Installs[in] && !requiresNothing(in) {
			members = append(members, member{install: in})
		}
	}
	for _, s := range r.part.Subscriptions {
		if !r.still.Subscriptions[s] && s.CanMove() {
			members = append(members, member{subscription: s})
		}
	}
	r.setStill(members, true)
	r.try(ctx, ctx, r.part, decide.Effort{}) // nothing is left that could take time
	r.freeByHalves(ctx, members)
}

// freeByHalves takes members that could not all be freed together.
func (r *rescue) freeByHalves(ctx context.Context, members []member) {
	if len(members) < 2 {
		return
	}
	for _, half := range [][]member{members[:len(members)/2], members[len(members)/2:]} {
		if r.tries == mostRescueTries {
			return
		}
		r.tries++
		r.setStill(half, false)
		if !r.tryQuickly(ctx, r.part) && !r.tryFor(ctx, r.part, r.share(4*r.others)) {
			r.setStill(half, true)
			r.freeByHalves(ctx, half)
		}
	}
}

// setStill frees no subscription whose install stands still.
func (r *run) setStill(members []member, still bool) {
	if r.still.Installs == nil {
		r.still = graph.Still{Installs: map[*intake.Install]bool{}, Subscriptions: map[*intake.Subscription]bool{}}
	}
	for _, m := range members {
		if m.install != nil {
			r.still.Installs[m.install] = still
		} else {
			r.still.Subscriptions[m.subscription] = still || r.still.Installs[m.subscription.Install]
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
