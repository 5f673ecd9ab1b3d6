package decide

import (
	"context"
	"slices"

	"github.com/bulkhead/bulkhead/resolver/internal/graph"
	"github.com/bulkhead/bulkhead/resolver/internal/intake"
	"github.com/bulkhead/bulkhead/solver"
)

// Outage is what the failed catalogs could have changed.
//
// A wildcard stands for whatever a failed catalog might offer for a requirement.
// Any real solution maps to one with wildcards, so an answer that uses none is
// the answer whatever those catalogs hold. Until there is such an answer, the
// subscription behind the first wildcard is set aside.
type Outage struct {
	SetAside map[*graph.Root]*Doubt
	// Waivers are requirements of installed bundles, with the catalog that each waits for.
	Waivers map[solver.Choice]*intake.Catalog
	// Culprits are the catalogs behind all of those.
	Culprits []*intake.Catalog

	reserved map[solver.Group]reservation
}

// reservation keeps a package or API for a subscription that waits on a failed catalog.
type reservation struct {
	catalog *intake.Catalog
	root    *graph.Root
}

// Doubt is a selection that depends on a failed catalog.
type Doubt struct {
	Catalog *intake.Catalog
	// Chain leads from a root down to that selection.
	Chain []solver.Pick
	// If it is not a wildcard, it has a Claim that is kept for Reserver.
	Claim    intake.Claim
	Reserver *graph.Root
}

// explore runs a pass that has wildcards and honours o, until it gives the hold answer.
func (o *Outage) explore(ctx context.Context, p *Pass, mostPasses int) error {
	for i := range p.Roots {
		r := &p.Roots[i]
		if r.Install == nil && r.Source != nil && !r.Source.Usable() {
			o.reserve(reservation{r.Source, r}, p.PackageGroup(r.Package))
		}
	}
	for passes := 0; mostPasses <= 0 || passes < mostPasses; passes++ {
		if err := p.run(ctx); err != nil {
			return err
		}
		doubt := o.firstDoubt(p)
		if doubt == nil {
			return nil
		}
		o.standDown(p, doubt)
	}
	return solver.ErrUndecided
}

func (o *Outage) reserve(by reservation, groups ...solver.Group) {
	if o.reserved == nil {
		o.reserved = map[solver.Group]reservation{}
	}
	for _, group := range groups {
		if _, taken := o.reserved[group]; !taken {
			o.reserved[group] = by
		}
	}
}

// firstDoubt finds a wildcard, or a new bundle that claims something reserved.
func (o *Outage) firstDoubt(p *Pass) *Doubt {
	picks := p.Solution.Picks
	for i, pick := range picks {
		node := p.At(pick.Var)
		if node.Bundle == nil {
			return &Doubt{Catalog: node.Catalog, Chain: chainTo(picks, i)}
		}
		if o.reserved == nil || p.IsInstalled(pick.Var) {
			continue
		}
		for _, group := range p.Node(pick.Var).Groups {
			if by, ok := o.reserved[group]; ok {
				return &Doubt{Catalog: by.catalog, Chain: chainTo(picks, i), Claim: p.Claim(group), Reserver: by.root}
			}
		}
	}
	return nil
}

func chainTo(picks []solver.Pick, last int) (chain []solver.Pick) {
	for i := last; i >= 0; i = picks[i].Owner {
		chain = append(chain, picks[i])
	}
	slices.Reverse(chain)
	return chain
}

// standDown sets aside the subscription, or waives the requirement, at the top of the chain.
func (o *Outage) standDown(p *Pass, doubt *Doubt) {
	if o.Culprits == nil {
		o.SetAside, o.Waivers = map[*graph.Root]*Doubt{}, map[solver.Choice]*intake.Catalog{}
	}
	if !slices.Contains(o.Culprits, doubt.Catalog) {
		o.Culprits = append(o.Culprits, doubt.Catalog)
	}
	top := doubt.Chain[0]
	if !p.IsInstalled(top.Var) {
		r := p.Choice(top.Choice).Root
		o.SetAside[r] = doubt
		if r.Install == nil {
			o.reserve(reservation{doubt.Catalog, r}, p.Groups(top.Var)...)
		}
		return
	}
	need := doubt.Chain[1].Choice
	providers := p.Providers(need).Vars
	for i := range p.Roots {
		r := &p.Roots[i]
		if r.Owns != graph.NoVar && o.SetAside[r] == nil && slices.Contains(providers, r.Owns) {
			o.SetAside[r] = doubt
			return
		}
	}
	o.Waivers[need], p.described[top.Var] = doubt.Catalog, nil
}
