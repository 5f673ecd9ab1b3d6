package cli

import (
	"fmt"
	"slices"
	"strconv"

	"github.com/bulkhead/bulkhead/catalog"
	"github.com/bulkhead/bulkhead/cmd/bulkhead/internal/clusters"
	"github.com/bulkhead/bulkhead/cmd/bulkhead/internal/printer"
	"github.com/bulkhead/bulkhead/internal/slice"
	"github.com/bulkhead/bulkhead/internal/text"
	"github.com/bulkhead/bulkhead/resolver"
	"github.com/bulkhead/bulkhead/resolver/route"
)

// runbook prints the routes of all namespaces as one list of actions.
type runbook struct {
	*printer.Page
	*itinerary
	stops             []stop
	heading           string // names the version, and is blank once it has been printed
	actions, switches int
	wedged            bool // some hold makes stock OLM refuse a namespace
}

const (
	numberWidth = len("100. ")
	labelWidth  = len("approve: ")
)

func writeRunbook(p *printer.Page, it *itinerary) {
	book := &runbook{Page: p, itinerary: it, stops: stopsOf(it.routes...)}
	book.opening()
	widest := len(slices.MaxFunc(it.versions, func(a, b string) int { return len(a) - len(b) }))
	for i, version := range it.versions {
		book.heading = printer.Pad("on "+version, len("on ")+widest+2)
		book.stage(i)
	}
	if book.actions > 0 {
		p.Line(printer.Plain, "")
	}
	book.notes()
	book.summary()
}

func (b *runbook) opening() {
	for _, s := range b.stops {
		b.Paragraph(s.words(b.versions[0]), printer.Label(printer.Red, "no route  "))
	}
	if len(b.stops) > 0 {
		b.Line(printer.Plain, "")
	}
}

func (b *runbook) stage(i int) {
	if i == 0 && slices.ContainsFunc(b.routes, func(r *route.Route) bool { return len(r.Stages[0].Arrival.Steps) > 0 }) {
		b.action("let the upgrades finish that are already on offer")
		b.arrivals(0)
	}
	for _, r := range b.routes {
		for _, s := range r.Stages[i].Switches {
			b.switchAction(r.Namespace, b.versions[i], s)
		}
	}
	if i+1 < len(b.versions) {
		b.upgradeAction(i + 1)
	}
}

func (b *runbook) switchAction(namespace, version string, s route.Switch) {
	b.switches++
	b.action(fmt.Sprintf("switch %s to channel %s", subject{namespace, s.Subscription}.String(), s.Channel.Name()))
	if s.Latest == version {
		b.detail(printer.Plain, "why now:", s.Why)
	} else {
		b.detail(printer.Plain, "why:", fmt.Sprintf("it could wait until %s, but no longer: %s", s.Latest, s.Why))
	}
	if notice := s.Channel.Deprecation(); notice != "" {
		b.detail(printer.Yellow, "note:", "that channel is deprecated: "+text.Fold(notice))
	}
	b.Print(printer.Plain, b.indent())
	b.Print(printer.Faint, printer.Pad("run:", labelWidth))
	b.Verbatim(b.patchCommand(namespace, s) + "\n") // whole, so that it can be copied
	b.effect(namespace, s.Effect)
}

func (b *runbook) upgradeAction(to int) {
	words := "upgrade the cluster to " + b.versions[to]
	var moved []string
	for _, e := range b.editions {
		if e.version == b.versions[to] {
			moved = append(moved, e.Spec.ID.String())
		}
	}
	if moved != nil {
		words += ", and with it " + text.List(moved, "and", 5)
	}
	b.action(words)
	var stuck, unplanned []subject
	for _, s := range b.stops {
		switch {
		case s.Version != b.versions[to] && (to > 1 || s.Version != b.versions[0]):
		case s.open():
			unplanned = append(unplanned, s.subjects...)
		default:
			stuck = append(stuck, s.subjects...)
		}
	}
	if stuck != nil {
		b.detail(printer.Red, "stop:", "first repair, replace or remove "+wordSubjects(stuck)+"; what follows is for the others")
	}
	if unplanned != nil {
		b.detail(printer.Red, "stop:", "first get a route for "+wordSubjects(unplanned)+"; what follows is for the others")
	}
	b.arrivals(to)
}

func (b *runbook) arrivals(version int) {
	for _, r := range b.routes {
		b.effect(r.Namespace, r.Stages[version].Arrival)
	}
}

func (b *runbook) effect(namespace string, effect route.Effect) {
	for _, run := range runsOf(effect.Steps) {
		b.detail(printer.Plain, "then:", run.words(namespace))
	}
	if len(effect.Steps) > 0 && b.manual(namespace) {
		b.detail(printer.Yellow, "approve:", fmt.Sprintf("%s in %s, where approval is Manual", text.Count(len(effect.Steps), "InstallPlan"), namespace))
	}
	for _, held := range effect.Held {
		b.detail(printer.Yellow, "held:", subject{namespace, held.Subscription}.String()+": "+held.Message)
		b.wedged = b.wedged || resolver.Reason(held.Code) == resolver.ReasonChannelNotFound || resolver.Reason(held.Code) == resolver.ReasonPackageNotFound
	}
}

func (b *runbook) action(words string) {
	b.actions++
	b.Paragraph(words, printer.Label(printer.Bold, b.heading), printer.Label(printer.Plain, printer.Pad(strconv.Itoa(b.actions)+".", numberWidth)))
	b.heading = printer.Pad("", printer.Width(b.heading))
}

func (b *runbook) indent() string { return printer.Pad("", printer.Width(b.heading)+numberWidth) }

func (b *runbook) detail(s printer.Style, label, words string) {
	if s == printer.Plain {
		s = printer.Faint
	}
	b.Paragraph(words, printer.Label(printer.Plain, b.indent()), printer.Label(s, printer.Pad(label, labelWidth)))
}

// notes say what the route assumes.
func (b *runbook) notes() {
	if b.wedged {
		b.Paragraph("while a subscription's channel or package is missing, stock OLM upgrades nothing in its namespace", printer.Label(printer.Yellow, "note: "))
	}
	if constant := b.constant(); constant != nil {
		b.Paragraph("every version was given the same "+text.List(constant, "and", 5)+"; if that is not so, put "+clusters.VersionMark+" in a --catalog", printer.Label(printer.Faint, "note: "))
	}
	if unchecked := b.unchecked(); unchecked != nil {
		b.Paragraph("install modes were not checked in "+text.List(unchecked, "and", 3)+": add OperatorGroups to the input", printer.Label(printer.Faint, "note: "))
	}
	failed := slices.Concat(slice.Map(b.routes, func(r *route.Route) []catalog.ID { return r.Provisional })...)
	slices.SortFunc(failed, catalog.ID.Compare)
	if len(failed) > 0 {
		names := slice.Map(slices.Compact(failed), catalog.ID.String)
		b.Paragraph(text.List(names, "and", 5)+" could not be read, and could change this route", printer.Label(printer.Yellow, "provisional: "))
	}
}

func (b *runbook) summary() {
	first, last := b.versions[0], b.versions[len(b.versions)-1]
	switches := strconv.Itoa(b.switches) + " switches"
	if b.switches == 1 {
		switches = "1 switch"
	}
	words := fmt.Sprintf("%s to %s: %s in %s", first, last, switches, text.Count(len(b.routes), "namespace"))
	if len(b.stops) == 0 {
		b.Paragraph(words + ", and every operator ends up to date")
		return
	}
	stopped := 0
	for _, s := range b.stops {
		stopped += len(s.subjects)
	}
	b.Paragraph(fmt.Sprintf("%s; no route for %s. %s.", words, text.Count(stopped, "operator"), wordReach(b.stops, b.reach(), first)))
}

// upgradeRun is the changes that one subscription goes through in a row.
type upgradeRun struct {
	subscription string
	changes      []resolver.Change
}

func runsOf(steps [][]resolver.Change) (runs []upgradeRun) {
	for _, change := range slices.Concat(steps...) {
		name := change.NewSubscription
		if len(change.Subscriptions) > 0 {
			name = change.Subscriptions[0]
		}
		i := slices.IndexFunc(runs, func(r upgradeRun) bool { return r.subscription == name && name != "" })
		if i < 0 {
			i, runs = len(runs), append(runs, upgradeRun{subscription: name})
		}
		runs[i].changes = append(runs[i].changes, change)
	}
	return runs
}

func (r upgradeRun) words(namespace string) string {
	first, last := r.changes[0], r.changes[len(r.changes)-1]
	words := subject{namespace, r.subscription}.String() + " "
	switch {
	case first.Replaces != nil:
		words += text.Version(first.Replaces) + " -> "
	case first.RequiredBy != nil:
		words += "is added for " + text.Bundle(first.RequiredBy) + ", with " + first.Bundle.Package() + " "
	default:
		words += "installs "
	}
	words += text.Version(last.Bundle)
	if len(r.changes) > 1 {
		words += ", in " + text.Count(len(r.changes), "step")
	}
	return words
}
