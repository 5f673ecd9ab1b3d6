package resolver

import (
	"fmt"
	"slices"

	"github.com/bulkhead/bulkhead/catalog"
	"github.com/bulkhead/bulkhead/solver"
)

// factLines is how many facts the long form has room for beside three remedies.
const factLines = 10

func (r *resolution) facts(s *subscription, v Verdict) ([]Fact, error) {
	if s.fault == ReasonInvalidSubscription {
		return nil, nil
	}
	facts := []Fact{s.follows()}
	facts[0].Bundles = r.spans(s.offerVars())
	if s.fault == ReasonCatalogUnavailable {
		return append(facts, r.unavailable(s.view, 1)), nil
	}
	if s.fault == ReasonUnownedInstall {
		return append(facts, r.rootFact(s.stranger.root, s.stranger.v)), nil
	}
	var outOfRange, ineligible, refused []solver.Var
	for _, o := range s.offers[:s.taken] {
		switch {
		case o.outOfRange:
			outOfRange = append(outOfRange, o.v)
		case r.nodes[o.v].ineligible != nil:
			ineligible = append(ineligible, o.v)
		case r.mayMove(s):
			refused = append(refused, o.v)
		}
	}
	if outOfRange != nil {
		err := fmt.Errorf("outside the version range %s", s.VersionRange)
		facts = append(facts, Fact{Kind: FactExcluded, Depth: 1, Bundles: r.spans(outOfRange), Reason: ReasonOutOfRange, Err: err})
	}
	facts = append(facts, r.exclusions(ineligible, 1)...)
	if refused != nil {
		proof, err := r.refusalFacts(s, refused, factLines-len(facts))
		if err != nil {
			return nil, err
		}
		facts = append(facts, proof...)
	}
	return append(facts, r.outageFacts(s, v, facts)...), nil
}

// refusalFacts covers all the candidates with one core if that is short and
// bears out the verdict's reason. Otherwise the best candidate gets its own.
func (r *resolution) refusalFacts(s *subscription, candidates []solver.Var, room int) ([]Fact, error) {
	best, err := r.refute(s, candidates[:1])
	if err != nil || len(candidates) == 1 {
		return r.proofFacts(best), err
	}
	// Shrinking a core takes time quadratic in its size, and a large one would not be shown.
	mayFit := r.distinctNeeds(candidates) <= 10*factLines
	if mayFit {
		all, err := r.refute(s, candidates)
		if err != nil {
			return nil, err
		}
		if facts := r.proofFacts(all); all.reason() == best.reason() && len(facts) <= room {
			return facts, nil
		}
	}
	// Candidates that have the very requirements and claims that fail the best fail alike.
	var alike, rest []solver.Var
	needs, claims := r.coreNeeds(best, candidates[0]), r.coreClaims(best, candidates[0])
	for _, v := range candidates {
		if v == candidates[0] || slices.Equal(needs, r.coreNeeds(best, v)) && slices.Equal(claims, r.coreClaims(best, v)) && !r.meetsAny(best, v) {
			alike = append(alike, v)
		} else {
			rest = append(rest, v)
		}
	}
	r.choices[best.subject].listed = alike
	facts := r.proofFacts(best)
	if rest == nil {
		return facts, nil
	}
	if mayFit && len(best.Groups) == 0 {
		others, err := r.refute(s, rest)
		if more := r.proofFacts(others); err != nil || len(facts)+len(more) <= room {
			return append(facts, more...), err
		}
	}
	return append(facts, Fact{Kind: FactOthersFail, Bundles: r.spans(rest)}), nil
}

func (r *resolution) distinctNeeds(vars []solver.Var) int {
	distinct := map[solver.Choice]bool{}
	for _, v := range vars {
		for _, need := range r.needsOf(v) {
			distinct[need] = true
		}
	}
	return len(distinct)
}

func (r *resolution) coreClaims(proof refutation, v solver.Var) []solver.Group {
	return slices.DeleteFunc(r.groupsOf(v), func(g solver.Group) bool { return !slices.Contains(proof.Groups, g) })
}

func (r *resolution) meetsAny(proof refutation, v solver.Var) bool {
	return slices.ContainsFunc(proof.Choices, func(c solver.Choice) bool { return slices.Contains(r.choices[c].listed, v) })
}

// exclusions merges the bundles that are ineligible for the same cause.
func (r *resolution) exclusions(vars []solver.Var, depth int) (facts []Fact) {
	var causes []error
	byCause := map[string][]solver.Var{}
	for _, v := range vars {
		err := r.nodes[v].ineligible
		if byCause[err.Error()] = append(byCause[err.Error()], v); len(byCause[err.Error()]) == 1 {
			causes = append(causes, err)
		}
	}
	for _, err := range causes {
		facts = append(facts, Fact{Kind: FactExcluded, Depth: depth, Bundles: r.spans(byCause[err.Error()]), Reason: ReasonIneligible, Err: err})
	}
	return facts
}

func (r *resolution) unavailable(view, depth int) Fact {
	return Fact{Kind: FactUnavailable, Depth: depth, Catalogs: []catalog.ID{r.views[view].ID}, Err: r.views[view].Err}
}

func (s *subscription) follows() Fact {
	fact := Fact{Kind: FactFollows, Subscription: s.Name, Package: s.Package, Channel: s.Channel, Catalogs: []catalog.ID{s.Catalog}}
	if s.install == nil {
		fact.StartingCSV = s.StartingCSV
	}
	return fact
}

// rootFact says why one of the candidates has to be there.
func (r *resolution) rootFact(root solver.Choice, candidates ...solver.Var) Fact {
	fact, s := Fact{Kind: FactStays}, r.choices[root].sub
	switch {
	case s == nil:
	case r.choices[root].fixed:
		fact = Fact{Kind: FactChosen, Subscription: s.Name}
	case r.mayMove(s):
		fact = s.follows()
	case s.fault == "" && len(s.offers) > 0:
		fact.Subscription, fact.Reason = s.Name, ReasonAwaitingCatalog
	default:
		fact.Subscription, fact.Reason = s.Name, s.fault
	}
	fact.Bundles = r.spans(candidates)
	return fact
}

// outageFacts shows how a failed catalog bears on s, unless the known facts already do.
func (r *resolution) outageFacts(s *subscription, v Verdict, known []Fact) (facts []Fact) {
	shown := func(id catalog.ID) bool {
		return slices.ContainsFunc(known, func(f Fact) bool { return f.Kind == FactUnavailable && f.Catalogs[0] == id })
	}
	cause := s.setAside
	if cause == nil {
		for _, id := range slices.DeleteFunc(slices.Clone(v.Provisional), shown) {
			facts = append(facts, r.unavailable(r.findView(id), 0))
		}
		return facts
	}
	if shown(r.views[cause.view].ID) {
		return nil
	}
	// The chain hangs from the subscription's own line only if nothing came between.
	depth := 0
	if len(known) == 1 && !r.isInstalled(cause.chain[0].Var) {
		depth = 1
	}
	for i, pick := range cause.chain[1:] {
		requirer := r.spans([]solver.Var{cause.chain[i].Var})
		facts = append(facts, Fact{Kind: FactRequires, Depth: depth, Bundles: requirer, Requirement: r.choices[pick.Choice].requirement})
		depth++
	}
	if cause.reserver != nil {
		reserved := cause.claim.fact(FactReserved)
		reserved.Depth, reserved.Subscription = depth, cause.reserver.Name
		facts, depth = append(facts, reserved), depth+1
	}
	return append(facts, r.unavailable(cause.view, depth))
}

func (s *subscription) offerVars() []solver.Var {
	vars := make([]solver.Var, len(s.offers))
	for i := range vars {
		vars[i] = s.offers[i].v
	}
	return vars
}
