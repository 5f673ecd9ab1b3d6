package runbook

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/bulkhead/bulkhead/catalog"
	"github.com/bulkhead/bulkhead/internal/group"
	"github.com/bulkhead/bulkhead/internal/redact"
	"github.com/bulkhead/bulkhead/internal/slice"
	"github.com/bulkhead/bulkhead/internal/text"
	"github.com/bulkhead/bulkhead/resolver"
	"github.com/bulkhead/bulkhead/resolver/check"
	"github.com/bulkhead/bulkhead/resolver/finding"
	"github.com/bulkhead/bulkhead/resolver/route"
)

// action is one numbered step, for all the clusters that take it.
type action struct {
	// phase and then place order the actions of a version. Those of one place keep their order.
	phase    phase
	place    string
	words    string
	clusters []string
	details  []detail
}

type phase int

const (
	waiting phase = iota
	editing
	upgrading
	retagging
)

// detail is a labelled line under an action.
type detail struct{ label, words, cluster string }

// The labels, in the order in which they are printed.
const (
	labelStop    = "stop"
	labelWhyNow  = "why now"
	labelWhy     = "why"
	labelWarning = "warning"
	labelEdit    = "edit"
	labelRun     = "run"
	labelHeld    = "held"
	labelThen    = "then"
	labelApprove = "approve"
)

func (a *action) add(label, words string) {
	a.details = append(a.details, detail{label, words, a.clusters[0]})
}

// actions returns those of all clusters on a version. What several do is one action.
func (b *Runbook) actions(version string) (merged []*action) {
	for _, c := range b.clusters {
		stage := slices.Index(c.Versions, version)
		if stage < 0 {
			continue
		}
		var previous *action
		for _, own := range b.actionsOf(c, stage) {
			from := 0
			if previous != nil && previous.phase == own.phase && previous.place == own.place {
				from = slices.Index(merged, previous) + 1
			}
			if i := slices.IndexFunc(merged[from:], func(a *action) bool { return a.words == own.words }); i >= 0 {
				previous = merged[from+i]
				previous.clusters, previous.details = append(previous.clusters, own.clusters...), append(previous.details, own.details...)
			} else {
				previous, merged = own, slices.Insert(merged, from, own)
			}
		}
	}
	slices.SortStableFunc(merged, func(a, b *action) int { return cmp.Or(cmp.Compare(a.phase, b.phase), cmp.Compare(a.place, b.place)) })
	return merged
}

// actionsOf returns what one cluster does on a version, up to its arrival on the next.
func (b *Runbook) actionsOf(c cluster, stage int) (actions []*action) {
	if stage == 0 {
		wait := c.action(waiting, "", "let the upgrades finish that are already on offer")
		c.arrive(wait, 0)
		if slices.ContainsFunc(wait.details, func(d detail) bool { return d.label == labelThen }) {
			actions = append(actions, wait)
		}
	}
	for _, r := range c.Routes {
		actions = append(actions, b.edits(c, r, r.Stages[stage])...)
	}
	if stage+1 < len(c.Versions) {
		actions = append(actions, b.upgrade(c, stage+1)...)
	}
	return actions
}

func (c cluster) action(phase phase, place, words string) *action {
	return &action{phase: phase, place: place, words: words, clusters: []string{c.input.Name}}
}

// edits returns a stage's switches and approvals.
func (b *Runbook) edits(c cluster, r *route.Route, stage route.Stage) (actions []*action) {
	approved := 0
	approveUpTo := func(n int) {
		actions, approved = append(actions, b.approve(c, r, stage.Approvals[approved:n])...), n
	}
	blocking, postponed := c.blocking(stage), route.Effect{Steps: stage.Arrival.Steps}
	for _, s := range stage.Switches {
		approveUpTo(s.After)
		a := b.switchAction(c, r, stage.Version, s)
		actions = append(actions, a)
		if len(blocking) == 0 {
			c.follow(a, r, s.Effect)
			continue
		}
		postponed.Steps = slices.Concat(postponed.Steps, s.Effect.Steps)
		if blocking = slices.DeleteFunc(blocking, func(name string) bool { return name == s.Subscription }); len(blocking) == 0 {
			c.follow(a, r, route.Effect{Steps: postponed.Steps, Held: s.Effect.Held})
		} else {
			a.add(labelThen, "go straight on: OLM upgrades nothing in "+r.Namespace+" until "+operator(r, blocking[0])+" is switched too")
		}
	}
	approveUpTo(len(stage.Approvals))
	return actions
}

// blocking names the subscriptions whose switches must all be made before OLM resolves their namespace again.
func (c cluster) blocking(stage route.Stage) (names []string) {
	for _, held := range stage.Arrival.Held {
		switched := slices.ContainsFunc(stage.Switches, func(s route.Switch) bool { return s.Subscription == held.Subscription })
		if switched && route.StopsNamespace(held) && !c.Report.Options.OwnResolver {
			names = append(names, held.Subscription)
		}
	}
	return names
}

func (b *Runbook) switchAction(c cluster, r *route.Route, version string, s route.Switch) *action {
	a := c.action(editing, operator(r, ""), fmt.Sprintf("switch %s to channel %s", operator(r, s.Subscription), s.Channel.Name()))
	if s.Latest == version {
		a.add(labelWhyNow, s.Why)
	} else {
		a.add(labelWhy, fmt.Sprintf("it could wait until %s, but no longer: %s", s.Latest, s.Why))
	}
	if s.Unstable {
		a.add(labelWarning, "that channel is unstable, and no route keeps to stable ones; --avoid-channel forbids it")
	}
	if notice := s.Channel.Deprecation(); notice != "" {
		a.add(labelWarning, "that channel is deprecated: "+text.Fold(notice))
	}
	b.addEdit(a, c.switchEdit(r, s))
	return a
}

// addEdit names the manifest where there is one, since GitOps would revert a patch.
func (b *Runbook) addEdit(a *action, e edit) {
	if e.file.File != "" {
		a.add(labelEdit, e.file.String()+": "+e.words)
	} else if e.kubectl != nil {
		a.add(labelRun, b.options.Command(a.clusters[0], e.kubectl))
	}
}

// approve returns one action for a namespace's approvals in a row, and one for each move of an extension's pin.
func (b *Runbook) approve(c cluster, r *route.Route, approvals []route.Approval) (actions []*action) {
	var steps [][]resolver.Change
	for _, approval := range approvals {
		if steps = append(steps, approval.Effect.Steps...); r.Extension == "" {
			continue
		}
		change := approval.Effect.Steps[0][0]
		a := c.action(editing, operator(r, ""), "pin "+operator(r, "")+" to "+text.Version(change.Bundle))
		if approval.Why != "" {
			a.add(labelWhy, approval.Why)
		}
		b.addEdit(a, c.pinEdit(r, change))
		c.follow(a, r, approval.Effect)
		actions = append(actions, a)
	}
	if r.Extension != "" || len(steps) == 0 {
		return actions
	}
	times := "once"
	if len(steps) > 1 {
		times = fmt.Sprint(len(steps), " times")
	}
	runs := slice.Map(runsOf(steps), func(run []resolver.Change) string { return wordRun(run[0].Bundle.Package(), run) })
	a := c.action(editing, operator(r, ""), fmt.Sprintf("approve in %s, %s: %s", r.Namespace, times, strings.Join(runs, "; ")))
	a.add(labelWhy, approvals[len(approvals)-1].Why)
	a.add(labelApprove, "only the InstallPlans for "+strings.Join(slice.Map(steps, wordPlan), ", then for "))
	return []*action{a}
}

// wordPlan names the CSVs by which kubectl lists an InstallPlan.
func wordPlan(step []resolver.Change) string {
	return text.List(slice.Map(step, func(c resolver.Change) string { return c.Bundle.Name() }), "and", len(step))
}

// upgrade returns the cluster's upgrade to a version, and the edits that take its own catalogs there.
func (b *Runbook) upgrade(c cluster, to int) []*action {
	version := c.Versions[to]
	actions := []*action{c.action(upgrading, "", "upgrade the cluster to "+version)}
	var stopped []string
	for _, r := range c.Routes {
		for _, stop := range r.Stops {
			if stop.IsGap() && (stop.Version == version || to == 1 && stop.Version == c.Versions[0]) {
				stopped = append(stopped, operator(r, stop.Subscription))
			}
		}
	}
	if stopped != nil {
		actions[0].add(labelStop, "first deal with "+text.List(slices.Compact(stopped), "and", 6)+"; what follows is for the others")
	}
	for _, moved := range c.moved(to) {
		if moved.Automatic {
			continue
		}
		a := c.action(retagging, moved.id.String(), "move catalog "+moved.id.String()+" to "+version)
		b.addEdit(a, moved.edit)
		actions = append(actions, a)
	}
	c.arrive(actions[len(actions)-1], to)
	return actions
}

// movedCatalog is one whose content changes with an upgrade of the cluster.
type movedCatalog struct {
	check.CatalogFate
	id catalog.ID
	// edit is zero if it needs none, or its new image is not known.
	edit edit
}

func (c cluster) moved(to int) (moved []movedCatalog) {
	stage := c.input.Stages[to]
	if stage.CatalogsOf == c.input.Stages[to-1].CatalogsOf {
		return nil
	}
	for _, declared := range stage.Catalogs {
		m := movedCatalog{id: declared.Spec.ID, CatalogFate: c.input.CatalogOn(declared.Spec.ID, c.input.Stages[0].CatalogsOf, stage.CatalogsOf)}
		if m.Image = redact.Location(m.Image); !m.Automatic && m.Image != "" {
			m.edit = c.imageEdit(m.id, m.Image)
		}
		moved = append(moved, m)
	}
	return moved
}

// arrive adds what follows by itself on a version, less the upgrades that must wait for a switch.
func (c cluster) arrive(a *action, stage int) {
	for _, r := range c.Routes {
		effect := r.Stages[stage].Arrival
		if len(c.blocking(r.Stages[stage])) > 0 {
			effect.Steps = nil
		}
		c.follow(a, r, effect)
	}
}

// follow adds an action's effect.
func (c cluster) follow(a *action, r *route.Route, effect route.Effect) {
	for _, run := range runsOf(effect.Steps) {
		a.add(labelThen, wordRun(operator(r, subscriptionOf(run[0])), run))
	}
	if len(effect.Steps) > 0 && r.Extension == "" && c.Report.IsManual(r.Namespace) {
		a.add(labelApprove, fmt.Sprintf("%s in %s, where approval is Manual", text.Count(len(effect.Steps), "InstallPlan"), r.Namespace))
	}
	for _, held := range effect.Held {
		if r.Extension == "" || held.Code != finding.Code(resolver.ReasonOutOfRange) { // a pin that is about to move
			a.add(labelHeld, operator(r, held.Subscription)+": "+held.Message)
		}
	}
}

func subscriptionOf(change resolver.Change) string {
	return cmp.Or(cmp.Or(change.Subscriptions...), change.NewSubscription)
}

// runsOf returns the changes that each package goes through in a row.
func runsOf(steps [][]resolver.Change) [][]resolver.Change {
	return group.By(slices.Concat(steps...), func(c resolver.Change) string { return c.Bundle.Package() })
}

func wordRun(who string, run []resolver.Change) string {
	first, last := run[0], run[len(run)-1]
	words := who + " "
	switch {
	case first.Replaces != nil:
		words += text.Version(first.Replaces) + " -> "
	case first.RequiredBy != nil:
		words += "is added for " + text.Bundle(first.RequiredBy) + ", at "
	default:
		words += "is installed, at "
	}
	words += text.Version(last.Bundle)
	if len(run) > 1 {
		words += ", in " + text.Count(len(run), "step")
	}
	return words
}
