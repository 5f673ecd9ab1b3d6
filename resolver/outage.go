package resolver

import (
	"slices"

	"github.com/bulkhead/bulkhead/catalog"
	"github.com/bulkhead/bulkhead/solver"
)

// outage is what the failed catalogs could have changed.
//
// A wildcard stands for whatever a failed catalog might offer for a requirement.
// Any real solution maps to one with wildcards, so an answer that uses none is
// the answer whatever those catalogs hold. Until there is such an answer, the
// subscription behind the first wildcard is set aside.
type outage struct {
	wildcards bool // this pass offers them
	holding   bool // this pass honours what was set aside and waived

	reserved map[solver.Group]reservation
	waivers  []waiver
	culprits []catalog.ID // the catalogs behind all set-asides and waivers, by ID

	// The hold answer, kept under OutageOmit to mark what differs from it.
	heldChanges map[solver.Var]*catalog.Channel
	heldEndings []solver.Var // by subscription.position
}

// reservation keeps a package or API for a subscription that waits on a failed catalog.
type reservation struct {
	view int
	sub  *subscription
}

// setAside says which selection depended on a failed catalog.
type setAside struct {
	view  int
	chain []solver.Pick // from the root down to that selection
	// If the selection is not a wildcard, it claims something reserved.
	claim    claim
	reserver *subscription
}

type waiver struct {
	need solver.Choice
	view int
}

// choose leaves the policy's answer in r.solution. If it refuses anything, it
// comes from a pass without wildcards, which would confuse a diagnosis.
func (r *resolution) choose() error {
	failed, hold := false, r.OnOutage == OutageHold
	for _, view := range r.views {
		if !view.Usable() {
			failed, hold = true, hold || catalog.ReasonOf(view.Err) == catalog.ReasonLoading
		}
	}
	if !failed {
		return r.pass()
	}
	if err := r.findHoldAnswer(); err != nil {
		return err
	}
	o := &r.outage
	o.wildcards, o.holding = false, hold
	if len(o.culprits) == 0 && !r.refusedAny() {
		return nil // another pass would give the same answer, and there is nothing to diagnose
	}
	if len(o.culprits) > 0 && !hold {
		r.rememberHoldAnswer()
	}
	return r.pass()
}

func (r *resolution) refusedAny() bool {
	for i := range r.subs {
		if s := &r.subs[i]; r.mayMove(s) && s.ending() != s.candidates[0] {
			return true
		}
	}
	return len(r.solution.Dropped) > 0
}

func (r *resolution) findHoldAnswer() error {
	r.outage.wildcards, r.outage.holding = true, true
	for i := range r.subs {
		if s := &r.subs[i]; s.install == nil && s.view != noView && !r.views[s.view].Usable() {
			r.reserve(reservation{s.view, s}, r.groupOfPackage(s.Package))
		}
	}
	for {
		if err := r.pass(); err != nil {
			return err
		}
		cause := r.firstUncertainPick()
		if cause == nil {
			return nil
		}
		r.standDown(cause)
	}
}

func (r *resolution) reserve(by reservation, groups ...solver.Group) {
	if r.outage.reserved == nil {
		r.outage.reserved = map[solver.Group]reservation{}
	}
	for _, group := range groups {
		if _, taken := r.outage.reserved[group]; !taken {
			r.outage.reserved[group] = by
		}
	}
}

// firstUncertainPick finds a wildcard, or a new bundle that claims something reserved.
func (r *resolution) firstUncertainPick() *setAside {
	for i, pick := range r.solution.Picks {
		if n := r.nodes[pick.Var]; n.bundle == nil {
			return &setAside{view: n.view, chain: r.chainTo(i)}
		}
		if r.outage.reserved == nil || r.isInstalled(pick.Var) {
			continue
		}
		for _, group := range r.groupsOf(pick.Var) {
			if by, ok := r.outage.reserved[group]; ok {
				return &setAside{view: by.view, chain: r.chainTo(i), claim: r.claims[group], reserver: by.sub}
			}
		}
	}
	return nil
}

func (r *resolution) chainTo(pick int) (chain []solver.Pick) {
	for ; pick >= 0; pick = r.solution.Picks[pick].Owner {
		chain = append(chain, r.solution.Picks[pick])
	}
	slices.Reverse(chain)
	return chain
}

// standDown sets aside the subscription, or waives the requirement, at the top of the chain.
func (r *resolution) standDown(cause *setAside) {
	o, top := &r.outage, cause.chain[0]
	if i, found := slices.BinarySearchFunc(o.culprits, r.views[cause.view].ID, catalog.ID.Compare); !found {
		o.culprits = slices.Insert(o.culprits, i, r.views[cause.view].ID)
	}
	if !r.isInstalled(top.Var) {
		s := r.choices[top.Choice].sub
		if s.setAside = cause; s.install == nil {
			r.reserve(reservation{cause.view, s}, r.groupsOf(top.Var)...)
		}
		return
	}
	need := cause.chain[1].Choice
	for i := range r.subs {
		if s := &r.subs[i]; s.setAside == nil && s.install != nil && r.choices[need].requirement.MetBy(s.install.Bundle) {
			s.setAside = cause
			return
		}
	}
	o.waivers = append(o.waivers, waiver{need, cause.view})
}

// appendBinding appends the needs that the outage has not waived.
func (r *resolution) appendBinding(dst, needs []solver.Choice) []solver.Choice {
	for _, need := range needs {
		if !r.outage.holding || !slices.ContainsFunc(r.outage.waivers, func(w waiver) bool { return w.need == need }) {
			dst = append(dst, need)
		}
	}
	return dst
}

func (r *resolution) rememberHoldAnswer() {
	o := &r.outage
	o.heldChanges = map[solver.Var]*catalog.Channel{}
	for _, pick := range r.solution.Picks {
		if !r.isInstalled(pick.Var) {
			o.heldChanges[pick.Var] = r.channelOf(pick)
		}
	}
	o.heldEndings = make([]solver.Var, len(r.subs))
	for i := range r.subs {
		o.heldEndings[r.subs[i].position] = r.subs[i].ending()
	}
}

// provisionalSubscription returns the catalogs that could change the verdict on s.
func (r *resolution) provisionalSubscription(s *subscription) []catalog.ID {
	switch o := &r.outage; {
	case o.heldChanges == nil:
		return nil
	case s.setAside != nil:
		return []catalog.ID{r.views[s.setAside.view].ID}
	case o.heldEndings[s.position] != s.ending():
		return slices.Clone(o.culprits)
	}
	return nil
}

func (r *resolution) provisionalChange(pick solver.Pick) []catalog.ID {
	if o := &r.outage; o.heldChanges != nil && o.heldChanges[pick.Var] != r.channelOf(pick) {
		return slices.Clone(o.culprits)
	}
	return nil
}
