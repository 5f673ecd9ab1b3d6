package diagnose

import (
	"github.com/bulkhead/bulkhead/catalog"
	"github.com/bulkhead/bulkhead/resolver/internal/cause"
	"github.com/bulkhead/bulkhead/resolver/internal/decide"
)

func changes(a *decide.Answer) (list []cause.Change) {
	picks := a.Solution.Picks
	type place struct{ depth, rank int }
	places := make([]place, len(picks))
	for i, pick := range picks {
		choice, node := a.Choice(pick.Choice), a.At(pick.Var)
		switch {
		case pick.Owner >= 0:
			places[i] = place{places[pick.Owner].depth + 1, places[pick.Owner].rank}
		case choice.Root != nil:
			places[i].rank = choice.Root.Rank
		default:
			places[i].rank = choice.Install.Rank
		}
		if a.IsInstalled(pick.Var) {
			continue
		}
		if list == nil {
			list = make([]cause.Change, 0, len(picks)-i)
		}
		change := cause.Change{
			Bundle: node.Bundle, Catalog: node.Catalog, Channel: a.Channel(pick),
			Provisional: a.ProvisionalPick(pick), Depth: places[i].depth, Rank: places[i].rank,
		}
		if pick.Owner >= 0 {
			change.RequiredBy, change.Requirement = a.At(picks[pick.Owner].Var).Bundle, choice.Requirement
		}
		list = append(list, change)
	}
	return list
}

func kept(a *decide.Answer) (bundles []*catalog.Bundle) {
	for i := range a.Installed {
		if a.Picked(a.Installed[i].Var) {
			bundles = append(bundles, a.Installed[i].Bundle)
		}
	}
	return bundles
}
