package olmv0

import (
	"context"
	"slices"

	"github.com/bulkhead/bulkhead/resolver"
	"github.com/bulkhead/bulkhead/resolver/internal/simulate"
	"github.com/bulkhead/bulkhead/resolver/internal/upgrades"
)

// resolve fills in the resolution, and follows the way that is to be judged. It resolves no state twice.
func (in *inspection) resolve(ctx context.Context) error {
	ours := in.ours
	stock, differs := asStock(ours.Request)
	finished, underWay := in.withUpgradesFinished(in.asClusterSees(ours.Request))
	judgesOurs := !underWay && (!differs || in.options.OwnResolver)

	followsOurs := judgesOurs || in.options.Steps && !ours.Background
	way, err := in.follow(ctx, ours.Request, upgrades.Options{Known: ours.Result, Stop: func(upgrades.Step) bool { return !followsOurs }})
	if err != nil {
		return err
	}
	ours.Result, ours.Stock = way.First().Answer, nil
	if followsOurs {
		ours.Steps, ours.Final = upgrades.Changes(way), way.End.Answer
	}
	if !differs {
		ours.Stock = ours.Result
	}
	if in.way = way; !judgesOurs {
		if in.way, err = in.follow(ctx, finished, upgrades.Options{}); err != nil {
			return err
		}
		if !underWay {
			ours.Stock = in.way.First().Answer
		}
	}
	if ours.Stock == nil {
		step, err := upgrades.Next(ctx, stock, upgrades.Options{Budget: in.budget})
		if err != nil {
			return err
		}
		ours.Stock = step.Answer
	}
	in.first = upgrades.Step{State: stock, Answer: ours.Stock}
	if in.options.OwnResolver {
		in.first = upgrades.Step{State: ours.Request, Answer: ours.Result}
	}
	return nil
}

// follow runs the simulation on the namespace's budget. Only rules need metadata on the way.
func (in *inspection) follow(ctx context.Context, request resolver.Request, options upgrades.Options) (upgrades.Way, error) {
	options.Budget, options.Fetch = in.budget, in.options.Describe && len(request.Rules) > 0
	return upgrades.Follow(ctx, request, options)
}

// describe fetches the metadata of the changes' bundles. On a failure it stays unknown, which a judgement says.
func (in *inspection) describe(ctx context.Context, changes []resolver.Change) {
	if !in.options.Describe {
		return
	}
	choices := make([]simulate.Choice, len(changes))
	for i, change := range changes {
		choices[i] = simulate.Choice{Catalog: upgrades.View(in.first.State.Catalogs, change.Catalog), Bundle: change.Bundle}
	}
	simulate.Describe(ctx, choices)
}

func changesOf(way upgrades.Way) []resolver.Change { return slices.Concat(upgrades.Changes(way)...) }

// stepsOf includes the end, which is not taken.
func stepsOf(way upgrades.Way) []upgrades.Step { return append(slices.Clip(way.Steps), way.End) }

// changesFor returns a subscription's own changes on the way.
func (in *inspection) changesFor(subscription string) (changes []resolver.Change) {
	for _, step := range in.way.Steps {
		if v, _ := step.Answer.Verdict(subscription); moves(v) {
			if i := slices.IndexFunc(step.Answer.Changes, func(c resolver.Change) bool { return c.Bundle == v.Bundle }); i >= 0 {
				changes = append(changes, step.Answer.Changes[i])
			}
		}
	}
	return changes
}

func moves(v resolver.Verdict) bool {
	return v.Outcome == resolver.OutcomeInstall || v.Outcome == resolver.OutcomeUpgrade
}

// asClusterSees returns the request that the cluster's resolver answers.
func (in *inspection) asClusterSees(request resolver.Request) resolver.Request {
	if !in.options.OwnResolver {
		request, _ = asStock(request)
	}
	return request
}

// asStock strips a request of what OLM's resolver knows nothing about, and reports
// whether there was any. Adoption stays on, so that a need for it shows in the result.
func asStock(request resolver.Request) (resolver.Request, bool) {
	differs := len(request.Rules) > 0 || len(request.ProvidedAPIs) > 0 || request.NoAdoption || request.OnOutage == resolver.OutageHold
	request.Rules, request.ProvidedAPIs, request.NoAdoption, request.OnOutage = nil, nil, false, resolver.OutageOmit
	request.Subscriptions, request.Installed = slices.Clone(request.Subscriptions), slices.Clone(request.Installed)
	for i, s := range request.Subscriptions {
		differs = differs || s.VersionRange != ""
		request.Subscriptions[i].VersionRange = ""
	}
	for i, installed := range request.Installed {
		differs = differs || installed.NotUpgradeable != nil
		request.Installed[i].NotUpgradeable = nil
	}
	return request, differs
}

// withUpgradesFinished removes each CSV whose successor is installing, and reports whether there was any.
func (in *inspection) withUpgradesFinished(request resolver.Request) (resolver.Request, bool) {
	replaced := map[string]bool{}
	for _, installed := range request.Installed {
		csv, old := in.ns.CSVs[installed.Bundle.Name()].Object, in.ns.CSVs[installed.Replaces].Object
		// In a longer chain, or a circle, something is already amiss.
		if csv != nil && old != nil && !isStuck(csv) && in.ns.CSVs[old.Spec.Replaces].Object == nil {
			replaced[old.Name] = true
		}
	}
	if len(replaced) == 0 {
		return request, false
	}
	request.Installed = slices.DeleteFunc(slices.Clone(request.Installed), func(installed resolver.Installed) bool { return replaced[installed.Bundle.Name()] })
	request.Subscriptions = slices.Clone(request.Subscriptions)
	for i, s := range request.Subscriptions {
		if replaced[s.CurrentCSV] || replaced[s.InstalledCSV] && in.ns.CSVs[s.CurrentCSV].Object == nil {
			request.Subscriptions[i].CurrentCSV = in.successorOf(s.InstalledCSV, s.CurrentCSV)
		}
	}
	return request, true
}

// successorOf returns the name of a CSV that replaces one of these, or "".
func (in *inspection) successorOf(names ...string) (successor string) {
	for name, csv := range in.ns.CSVs {
		if replaces := csv.Object.Spec.Replaces; replaces != "" && slices.Contains(names, replaces) && name > successor {
			successor = name
		}
	}
	return successor
}
