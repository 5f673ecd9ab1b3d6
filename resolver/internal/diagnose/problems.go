package diagnose

import (
	"maps"
	"slices"

	"github.com/bulkhead/bulkhead/resolver/internal/cause"
	"github.com/bulkhead/bulkhead/resolver/internal/decide"
	"github.com/bulkhead/bulkhead/resolver/internal/intake"
	"github.com/bulkhead/bulkhead/solver"
)

func problems(a *decide.Answer) (list []cause.Problem) {
	for i := range a.Installed {
		in := &a.Installed[i]
		switch {
		case in.Unexamined:
			list = append(list, cause.Problem{Kind: cause.Unexamined, Installs: []*intake.Install{in.Install}})
		case in.Bundle.Err() != nil:
			list = append(list, cause.Problem{Kind: cause.PartlyParsed, Installs: []*intake.Install{in.Install}, Err: in.Bundle.Err()})
		}
		if members := circleFrom(in.Install); members != nil {
			list = append(list, cause.Problem{Kind: cause.Circle, Installs: members})
		}
	}
	list = append(list, clashes(a)...)
	for _, dropped := range a.Solution.Dropped {
		if a.Choice(dropped).Requirement != nil {
			list = append(list, waiver(a, dropped, whyDropped(a, dropped)))
		}
	}
	if a.Holding() {
		for _, need := range slices.Sorted(maps.Keys(a.Outage.Waivers)) {
			list = append(list, waiver(a, need, cause.AwaitedProvider))
		}
	}
	return list
}

// circleFrom returns the circle of replaces of which first is the first by name, or nil.
func circleFrom(first *intake.Install) []*intake.Install {
	if !first.InCircle {
		return nil
	}
	members := []*intake.Install{first}
	for in := first.Replacing; in != first; in = in.Replacing {
		if in.Rank < first.Rank {
			return nil
		}
		members = append(members, in)
	}
	return members
}

func waiver(a *decide.Answer, need solver.Choice, kind cause.ProblemKind) cause.Problem {
	c := a.Choice(need)
	return cause.Problem{Kind: kind, Installs: []*intake.Install{c.Install.Install}, Requirement: c.Requirement, Catalog: a.Outage.Waivers[need]}
}

func whyDropped(a *decide.Answer, need solver.Choice) cause.ProblemKind {
	switch {
	case len(a.Candidates(need)) > 0:
		return cause.BlockedProvider
	case a.Providers(need).Excluded:
		return cause.ExcludedProvider
	default:
		return cause.NoProvider
	}
}

// clashes finds the pairs of installed bundles that share a package or an API.
func clashes(a *decide.Answer) (list []cause.Problem) {
	if len(a.Installed) < 2 {
		return nil
	}
	holders := map[solver.Group]*intake.Install{}
	for i := range a.Installed {
		second, known := a.Installed[i].Install, len(list)
		for _, group := range a.Groups(a.Installed[i].Var) {
			first := holders[group]
			reported := func(p cause.Problem) bool { return p.Installs[0] == first }
			if first == nil {
				holders[group] = second
			} else if first != second && !slices.ContainsFunc(list[known:], reported) {
				list = append(list, cause.Problem{Kind: cause.Clashing, Installs: []*intake.Install{first, second}, Claim: a.Claim(group)})
			}
		}
	}
	return list
}

func unsearched(a *decide.Answer) (list []cause.Problem) {
	for _, c := range a.Unsearched() {
		list = append(list, cause.Problem{Kind: cause.Unsearched, Requirement: a.Choice(c).Requirement, Err: a.Providers(c).Err})
	}
	return list
}
