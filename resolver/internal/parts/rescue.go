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

// membersOf returns, in the order of admission, those that could take time.
func membersOf(p *Part) (members []member) {
	for _, in := range p.Installs {
		if len(in.Bundle.Requirements()) > 0 {
			members = append(members, member{install: in})
		}
	}
	for _, s := range p.Subscriptions {
		if s.CanMove() {
			members = append(members, member{subscription: s})
		}
	}
	return members
}

func (m member) rank() int {
	if m.install != nil {
		return m.install.Rank
	}
	return m.subscription.Rank
}

// entry returns where it is listed if it stands still.
func (m member) entry(still graph.Still) (list map[string]bool, name string) {
	if m.install != nil {
		return still.CSVs, m.install.Bundle.Name()
	}
	return still.Subscriptions, m.subscription.Name
}

// decide has all of the part stand still, and then frees what it can: first those
// that are easy alone, so that no number of hard ones keeps them waiting.
func (r *rescue) decide(ctx context.Context) {
	if !r.part.tried && r.tryQuickly(ctx, r.part) {
		return
	}
	var easy, costly []member
	for _, m := range membersOf(r.part) {
		switch list, name := m.entry(r.Still); {
		case list[name]:
		case r.costlyAlone[m.rank()]:
			costly = append(costly, m)
		default:
			easy = append(easy, m)
		}
	}
	r.standStill(slices.Concat(easy, costly))
	r.try(ctx, ctx, r.part, decide.Effort{}) // nothing is left that could take time
	switch {
	case easy == nil || costly == nil:
		r.freeByHalves(ctx, slices.Concat(easy, costly))
	case r.free(ctx, easy):
		r.freeByHalves(ctx, costly)
	default:
		r.free(ctx, costly)
	}
}

// free frees as many members as it can, and reports whether that was all at once.
func (r *rescue) free(ctx context.Context, members []member) bool {
	if r.tries == mostRescueTries {
		return false
	}
	r.tries++
	for _, m := range members {
		list, name := m.entry(r.Still)
		delete(list, name)
	}
	if r.tryQuickly(ctx, r.part) || r.tryFor(ctx, r.part, r.share(4*r.others)) {
		return true
	}
	r.standStill(members)
	r.freeByHalves(ctx, members)
	return false
}

// freeByHalves takes members that could not all be freed together.
func (r *rescue) freeByHalves(ctx context.Context, members []member) {
	if len(members) > 1 {
		r.free(ctx, members[:len(members)/2])
		r.free(ctx, members[len(members)/2:])
	}
}

func (r *rescue) standStill(members []member) {
	for _, m := range members {
		list, name := m.entry(r.Still)
		list[name] = true
	}
}

// protectProviders keeps the plan valid for those installs of some parts whose requirements
// were not looked into: whatever installed bundle may meet one stands still too.
func (r *run) protectProviders(rules context.Context, some, all []*Part) {
	providers := map[*intake.Subscription]bool{}
	for _, p := range some {
		for _, in := range p.Installs {
			if !r.Still.CSVs[in.Bundle.Name()] {
				continue
			}
			met, unknown := r.units.test(rules, in.Bundle.Requirements())
			for _, unit := range slices.Concat(met, unknown) {
				for _, s := range unit.Subscriptions {
					providers[s] = s.Install != nil && s.CanMove()
				}
			}
		}
	}
	for _, p := range all {
		for _, s := range p.Subscriptions {
			if providers[s] && !r.Still.Holds(s) {
				r.Still.Subscriptions[s.Name] = true
				*p = Part{Namespace: p.Namespace}
			}
		}
	}
}
