package oracle

import (
	"errors"
	"fmt"
	"reflect"
	"slices"

	"github.com/bulkhead/bulkhead/catalog"
	"github.com/bulkhead/bulkhead/resolver"
)

// The faults that Check and CheckResult find.
var (
	ErrClash      = errors.New("two bundles share a package or an API")
	ErrUnmet      = errors.New("a requirement is not met")
	ErrRemoved    = errors.New("an installed bundle goes, but not through its subscription")
	ErrNotOffered = errors.New("a new bundle is not on offer")
	ErrReport     = errors.New("the result contradicts itself or the request")
)

// Check returns every way in which the plan breaks the rules of a valid
// namespace, or nil. It does not judge whether the plan is the preferred one.
func Check(w World, plan Plan) error {
	var faults []error
	ns := newNamespace(w)
	var kept, added []Bundle
	var replaced []string
	for _, c := range plan.Changes {
		p := w.Package(c.Catalog, c.Package)
		if p == nil || p.Bundle(c.Bundle) == nil || p.Channel(c.Channel) == nil {
			faults = append(faults, fmt.Errorf("%w: %s is unknown", ErrNotOffered, c.Bundle))
			continue
		}
		added = append(added, *p.Bundle(c.Bundle))
		starts := slices.ContainsFunc(w.Subscriptions, func(s Subscription) bool { return c.suits(s) && s.StartingCSV == c.Bundle })
		channel := p.Channel(c.Channel)
		if !slices.Contains(channel.order(), c.Bundle) && (!starts || channel.entry(c.Bundle) == nil) {
			faults = append(faults, fmt.Errorf("%w: %s is not in the order of %s", ErrNotOffered, c.Bundle, c.Channel))
		}
		for _, name := range c.Replaces {
			replaced = append(replaced, name)
			if !slices.ContainsFunc(ns.subscribers, func(s *subscriber) bool { return s.upgrades(name, c, *p) }) {
				faults = append(faults, fmt.Errorf("%w: %s, for %s", ErrRemoved, name, c.Bundle))
			}
		}
	}
	for _, csv := range ns.installed {
		if !slices.Contains(replaced, csv.Name) {
			kept = append(kept, csv.Bundle)
		}
	}
	return errors.Join(append(faults, w.checkBundles(kept, added, plan.Waived)...)...)
}

func (c Change) suits(s Subscription) bool {
	return s.Catalog == c.Catalog && s.Package == c.Package
}

func (s *subscriber) upgrades(installed string, c Change, p Package) bool {
	return s.owns != nil && s.owns.Name == installed && c.suits(s.Subscription) &&
		slices.ContainsFunc(p.followed(s.Channel), func(channel Channel) bool {
			return slices.Contains(p.successors(channel, s.owns.Bundle), c.Bundle)
		})
}

// checkBundles checks eligibility, exclusivity and requirements.
func (w World) checkBundles(kept, added []Bundle, waived []Waiver) (faults []error) {
	all := slices.Concat(kept, added)
	for i, b := range all {
		isNew := i >= len(kept)
		if isNew && !w.eligible(b) {
			faults = append(faults, fmt.Errorf("%w: %s is ineligible", ErrNotOffered, b.Name))
		}
		for _, other := range all[:i] {
			if isNew && clash(&b, &other) {
				faults = append(faults, fmt.Errorf("%w: %s and %s", ErrClash, other.Name, b.Name))
			}
		}
		for _, r := range b.Requires {
			excused := !isNew && (r.unparsable() || slices.ContainsFunc(waived, func(waiver Waiver) bool { return waiver.covers(b.Name, r) }))
			if !excused && !r.metOutside(w.Outside) && !slices.ContainsFunc(all, func(other Bundle) bool { return r.metBy(&other) }) {
				faults = append(faults, fmt.Errorf("%w: %s needs %s", ErrUnmet, b.Name, r))
			}
		}
	}
	return faults
}

// Unmet returns the requirements of installed bundles that nothing meets before any change.
func (w World) Unmet() (unmet []Waiver) {
	ns := newNamespace(w)
	for _, csv := range ns.installed {
		for _, r := range csv.Requires {
			if !r.metOutside(w.Outside) && ns.firstInstalled(func(n *node) bool { return r.metBy(&n.Bundle) }) == nil {
				unmet = append(unmet, Waiver{Bundle: csv.Name, Requirement: r})
			}
		}
	}
	return unmet
}

func (w Waiver) covers(bundle string, r Requirement) bool {
	return w.Bundle == bundle && reflect.DeepEqual(w.Requirement, r)
}

// CheckResult is Check for any request, with no World behind it. It decodes the
// bundles' properties itself, and also checks that the verdicts agree with the
// changes. It cannot see a channel's edges, so it takes upgrades on trust.
func CheckResult(request resolver.Request, result *resolver.Result) error {
	var faults []error
	fault := func(kind error, format, name string) {
		faults = append(faults, fmt.Errorf("%w: "+format, kind, name))
	}
	if len(result.Subscriptions) != len(request.Subscriptions) {
		fault(ErrReport, "%s are not one for each subscription", "the verdicts")
	}
	for _, s := range request.Subscriptions {
		if v, ok := result.Verdict(s.Name); !ok || !consistent(s, v, result) {
			fault(ErrReport, "the verdict of %s", s.Name)
		}
	}
	var kept, added []Bundle
	for _, c := range result.Changes {
		added = append(added, decodeBundle(c.Bundle))
		if !onOffer(request, c) {
			fault(ErrNotOffered, "%s", c.Bundle.Name())
		}
	}
	var links World
	for _, csv := range request.Installed {
		links.Installed = append(links.Installed, Installed{Bundle: Bundle{Name: csv.Bundle.Name()}, Replaces: csv.Replaces})
	}
	for i, csv := range request.Installed {
		name := csv.Bundle.Name()
		if !links.InCircle(links.Installed[i]) && slices.ContainsFunc(request.Installed, func(other resolver.Installed) bool { return other.Bundle.Name() != name && other.Replaces == name }) {
			continue
		}
		stays := find(result.Kept, func(b *catalog.Bundle) bool { return b.Name() == name })
		upgraded := slices.ContainsFunc(result.Subscriptions, func(v resolver.Verdict) bool {
			return v.Outcome == resolver.OutcomeUpgrade && nameOf(v.Installed) == name
		})
		switch {
		case stays != nil && upgraded:
			fault(ErrReport, "%s both stays and is replaced", name)
		case stays != nil:
			b := decodeBundle(csv.Bundle)
			if b.Package == "" {
				b.Package = (*stays).Package()
			}
			kept = append(kept, b)
		case !upgraded:
			fault(ErrRemoved, "%s", name)
		}
	}
	if len(kept) < len(result.Kept) {
		fault(ErrReport, "%s include one that is not installed", "the kept bundles")
	}
	w := World{Outside: request.ProvidedAPIs}
	return errors.Join(append(faults, w.checkBundles(kept, added, AnswerOf(result).Waived)...)...)
}

func consistent(s resolver.Subscription, v resolver.Verdict, result *resolver.Result) bool {
	if v.Installed != nil && !v.Adopted && v.Installed.Name() != s.CurrentCSV && v.Installed.Name() != s.InstalledCSV ||
		(v.Reason != "") != (v.Outcome == resolver.OutcomeHeld || v.Outcome == resolver.OutcomeBlocked) {
		return false
	}
	switch v.Outcome {
	case resolver.OutcomeInstall, resolver.OutcomeUpgrade:
		c := find(result.Changes, func(c resolver.Change) bool { return slices.Contains(c.Subscriptions, s.Name) })
		return c != nil && c.Bundle == v.Bundle && c.Catalog == s.Catalog && c.Bundle.Package() == s.Package &&
			(v.Installed != nil) == (v.Outcome == resolver.OutcomeUpgrade) &&
			(s.VersionRange == "" || inRange(s.VersionRange, decodeBundle(c.Bundle).Version))
	case resolver.OutcomeUpToDate, resolver.OutcomeHeld:
		return v.Bundle == v.Installed && slices.Contains(result.Kept, v.Bundle)
	}
	return v.Outcome == resolver.OutcomeBlocked && v.Installed == nil && v.Bundle == nil
}

func onOffer(request resolver.Request, c resolver.Change) bool {
	view := find(request.Catalogs, func(v catalog.View) bool { return v.ID == c.Catalog })
	if view == nil || view.Snapshot == nil || view.Err != nil && !view.Stale {
		return false
	}
	p := view.Snapshot.Package(c.Bundle.Package())
	return p != nil && p.Channel(c.Channel.Name()) == c.Channel && c.Channel.Bundle(c.Bundle.Name()) == c.Bundle &&
		!slices.ContainsFunc(request.Rules, func(rule resolver.Rule) bool { return rule(c.Bundle) != nil })
}
