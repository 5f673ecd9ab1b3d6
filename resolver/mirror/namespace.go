package mirror

import (
	"context"
	"fmt"
	"time"

	"github.com/bulkhead/bulkhead/catalog"
	"github.com/bulkhead/bulkhead/internal/text"
	"github.com/bulkhead/bulkhead/resolver"
	"github.com/bulkhead/bulkhead/resolver/finding"
	"github.com/bulkhead/bulkhead/resolver/internal/simulate"
	"github.com/bulkhead/bulkhead/resolver/internal/upgrades"
)

// namespace adds what one namespace needs under OLM v0 to a set.
type namespace struct {
	set     *Set
	subject finding.Subject
	budget  *simulate.Budget
}

// state is a request from which upgrades follow.
type state struct {
	request resolver.Request
	// version is set on a route.
	version string
	// waits says that only so many steps are approved.
	waits    bool
	approved int
}

// addHistory adds the states that some subscriptions pass through, in order.
func (n *namespace) addHistory(ctx context.Context, states []state) error {
	// offered has the latest entry for each bundle that a subscription has had. A later catalog may drop it.
	type held struct{ subscription, bundle string }
	offered := map[held]use{}
	for i, s := range states {
		if n.budget == nil {
			n.budget = simulate.NewBudget(s.request.Budget)
		}
		followed, err := n.follow(ctx, s, s.request.Catalogs)
		if err != nil {
			return err
		}
		last := i == len(states)-1
		full := n.wayOf(s, followed, last)
		n.set.addUser(user{full: full, version: s.version, follow: func(ctx context.Context, other exchange) (way, error) {
			followed, err := n.follow(ctx, s, other.applyTo(s.request.Catalogs))
			if err != nil {
				return way{}, err
			}
			return n.wayOf(s, followed, last), nil
		}})
		n.addSteps(s, followed)
		for _, u := range full.uses() {
			offered[held{u.subject.Subscription, u.bundle.Name()}] = u
		}
		if !last {
			continue
		}
		for _, v := range followed.End.Answer.Subscriptions {
			var rest use
			if v.Installed != nil {
				rest = offered[held{v.Subscription, v.Installed.Name()}]
			}
			if err := n.addEnd(ctx, followed, v, rest); err != nil {
				return err
			}
		}
	}
	return nil
}

func (n *namespace) follow(ctx context.Context, s state, catalogs []catalog.View) (upgrades.Way, error) {
	s.request.Catalogs = catalogs
	taken := 0
	return upgrades.Follow(ctx, s.request, upgrades.Options{
		Budget: n.budget, Fetch: len(s.request.Rules) > 0,
		Stop: func(upgrades.Step) bool {
			taken++
			return s.waits && taken > s.approved
		},
	})
}

func (n *namespace) subscription(name string) finding.Subject {
	subject := n.subject
	subject.Subscription = name
	return subject
}

func subscribers(change resolver.Change) []string {
	if len(change.Subscriptions) == 0 {
		return []string{change.NewSubscription}
	}
	return change.Subscriptions
}

func (n *namespace) addSteps(s state, followed upgrades.Way) {
	for _, step := range followed.Steps {
		for _, change := range step.Answer.Changes {
			need := Need{Channel: change.Channel, Outcome: resolver.OutcomeInstall, RequiredBy: change.RequiredBy}
			if change.Replaces != nil {
				need.Outcome = resolver.OutcomeUpgrade
			}
			for _, name := range subscribers(change) {
				need.Subject = n.subscription(name)
				n.set.catalog(upgrades.View(s.request.Catalogs, change.Catalog)).addNeed(change.Bundle, need)
				n.set.addDoubt(need.Subject, change.Provisional)
			}
		}
	}
}

// addEnd adds a subscription's last bundle, which rest has if any catalog on its way does, and its gap if it has one.
func (n *namespace) addEnd(ctx context.Context, followed upgrades.Way, v resolver.Verdict, rest use) error {
	subject := n.subscription(v.Subscription)
	if rest.bundle != nil {
		need := Need{Subject: subject, Channel: rest.channel, Outcome: resolver.OutcomeUpToDate}
		if v.Outcome == resolver.OutcomeHeld {
			need.Outcome = v.Outcome
		}
		n.set.catalog(rest.view).addNeed(rest.bundle, need)
	}
	switch moves := v.Reason == "" && v.Outcome != resolver.OutcomeUpToDate; {
	case n.set.hasGap(subject):
	case moves && followed.Loops:
		n.set.addGap(finding.Finding{
			Code: finding.EndlessUpgrades, Subject: subject,
			Message: "its upgrades go round in a circle", Next: "name a channel in the subscription, or ask the catalog's publisher to break the circle",
		})
	case stateOf(v) == stuck:
		return n.addStuck(ctx, followed.End.State, v)
	case v.Installed != nil && rest.bundle == nil:
		n.set.addGap(finding.Finding{
			Code: finding.NotMirrored, Subject: subject, Reason: v.Reason, Bundles: []string{v.Installed.Name()},
			Message: fmt.Sprintf("it stays on %s, which its catalog lacks, so its images are unknown", text.Bundle(v.Installed)),
			Next:    "keep that bundle's images from the present mirror, or let the subscription upgrade",
		})
	default:
		n.set.addDoubt(subject, v.Provisional)
	}
	return nil
}

// addStuck adds the gap of a subscription that is held or blocked at its end, with a remedy if one works.
func (n *namespace) addStuck(ctx context.Context, request resolver.Request, v resolver.Verdict) (err error) {
	gap := finding.Finding{Code: finding.Code(v.Reason), Subject: n.subscription(v.Subscription), Message: v.Message}
	switch v.Reason {
	case resolver.ReasonCatalogNotFound, resolver.ReasonCatalogUnavailable:
		// All of a catalog's subscribers get the same words, so that they can be told once.
		id, state := subscriptionOf(request, v.Subscription).Catalog, "could not be read"
		if v.Reason == resolver.ReasonCatalogNotFound {
			state = "was not found"
		}
		gap.Message, gap.Next = "catalog "+id.String()+" "+state, "supply that catalog's content"
		gap.Cause, gap.Action.Supply = catalogReference(id), finding.InputCatalog
	case resolver.ReasonUndecided:
		gap.Next, gap.Action.Supply = "allow more time", finding.InputBudget
	default:
		var explanation *resolver.Explanation
		n.budget.Spend(func(left time.Duration) {
			request.Budget = left
			explanation, err = resolver.Explain(ctx, request, v.Subscription)
		})
		if err != nil {
			return err
		}
		if len(explanation.Remedies) > 0 {
			gap.Next, gap.Action.Remedy = explanation.Remedies[0].String(), &explanation.Remedies[0]
		}
	}
	n.set.addGap(gap)
	return nil
}

func (s *Set) addDoubt(subject finding.Subject, failed []catalog.ID) {
	if len(failed) > 0 {
		s.addGap(finding.Finding{
			Code: finding.Code(resolver.ReasonAwaitingCatalog), Subject: subject, Cause: catalogReference(failed[0]),
			Message: fmt.Sprintf("catalog %s could not be read, and could change what it needs", failed[0]),
			Next:    "supply that catalog's content", Action: finding.Action{Supply: finding.InputCatalog},
		})
	}
}

func catalogReference(id catalog.ID) finding.Reference {
	if id.Namespace == "" {
		return finding.Reference{Kind: "ClusterCatalog", Name: id.Name}
	}
	return finding.Reference{Kind: "CatalogSource", Namespace: id.Namespace, Name: id.Name}
}
