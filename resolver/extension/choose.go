package extension

import (
	"errors"
	"fmt"
	"iter"
	"slices"

	"github.com/blang/semver/v4"

	"github.com/bulkhead/bulkhead/catalog"
	"github.com/bulkhead/bulkhead/resolver"
)

// filters are an extension's tests on a bundle.
type filters struct {
	channels []string
	inRange  func(semver.Version) bool // nil if it has no range
	// byEdges says that only the installed version and its successors pass.
	byEdges   bool
	installed string
	version   semver.Version
}

func (e *Extension) filters() (f filters, err error) {
	switch {
	case e.Err != nil:
		return f, e.Err
	case e.Package == "":
		return f, errors.New("it names no package")
	}
	if err := e.Selector.validate(); err != nil {
		return f, fmt.Errorf("in its selector, %w", err)
	}
	f = filters{channels: e.Channels, byEdges: e.Installed != Installed{} && !e.SelfCertified, installed: e.Installed.Name}
	if e.Version != "" {
		if f.inRange, err = parseRange(e.Version); err != nil {
			return f, fmt.Errorf(`its version %q is not a range such as "1.2.3" or ">=1.2.0 <2.0.0"`, e.Version)
		}
	}
	if f.byEdges {
		if f.version, err = semver.Parse(e.Installed.Version); err != nil {
			return f, fmt.Errorf("its installed version %q is not a semantic version", e.Installed.Version)
		}
	}
	return f, nil
}

func (f *filters) names(channel string) bool {
	return len(f.channels) == 0 || slices.Contains(f.channels, channel)
}

func (f *filters) passesChannels(d *catalog.Declared) bool {
	for i := range d.Edges {
		if f.names(d.Edges[i].Channel) {
			return true
		}
	}
	return len(f.channels) == 0
}

func (f *filters) passesRange(d *catalog.Declared) bool {
	return f.inRange == nil || d.Versioned && f.inRange(versionOf(d.Bundle))
}

func (f *filters) passesEdges(d *catalog.Declared) bool {
	return !f.byEdges || f.edgeTo(d) != nil || d.Versioned && compareVersions(versionOf(d.Bundle), f.version) == 0
}

// edgeTo returns an entry that leads from the installed bundle to d, or nil.
func (f *filters) edgeTo(d *catalog.Declared) *catalog.Edge {
	for i := range d.Edges {
		edge := &d.Edges[i]
		named := f.installed != "" && (edge.Replaces == f.installed || slices.Contains(edge.Skips, f.installed))
		if f.names(edge.Channel) && (named || edge.SkipRange.Contains(f.version)) {
			return edge
		}
	}
	return nil
}

// nominate returns the best bundle that passes every filter, or nil.
func (f *filters) nominate(declared []catalog.Declared) (best *catalog.Declared) {
	// Names mostly rise with versions, so going backwards spares most bundles the filters.
	for i := range slices.Backward(declared) {
		d := &declared[i]
		if (best == nil || compare(d, best) >= 0) && f.passesChannels(d) && f.passesEdges(d) && f.passesRange(d) {
			best = d
		}
	}
	return best
}

// decide gives a verdict with no message.
func (r *Request) decide(e Extension) Verdict {
	v := Verdict{Extension: e.Name, Installed: e.Installed}
	f, err := e.filters()
	if err != nil {
		return v.refused(ReasonInvalidExtension)
	}
	var (
		winner *catalog.Declared
		from   *Catalog
		tied   []catalog.ID
		failed []*Catalog
		usable bool
	)
	for i := range r.Catalogs {
		c := &r.Catalogs[i]
		if !e.selects(c) {
			continue
		}
		if !c.Usable() {
			failed = append(failed, c)
			continue
		}
		usable = true
		switch nominee := f.nominate(c.Snapshot.Declared(e.Package)); {
		case nominee == nil || winner != nil && nominee.Deprecated && !winner.Deprecated:
		case winner == nil || winner.Deprecated && !nominee.Deprecated || c.Priority > from.Priority:
			winner, from, tied = nominee, c, nil
		case c.Priority == from.Priority:
			tied = append(tied, c.ID)
		}
	}

	// A failed catalog matters unless the winner would beat whatever it nominated.
	hold := r.OnOutage == resolver.OutageHold
	var awaited []catalog.ID
	for _, c := range failed {
		if winner == nil || winner.Deprecated || c.Priority >= from.Priority {
			awaited, hold = append(awaited, c.ID), hold || catalog.ReasonOf(c.Err) == catalog.ReasonLoading
		}
	}
	switch {
	case !usable && awaited == nil:
		v.Tolerated = e.Installed != Installed{} && (e.Version == "" || e.Version == e.Installed.Version) &&
			!slices.ContainsFunc(r.Catalogs, func(c Catalog) bool { return e.Selector.matches(&c) })
		return v.refused(resolver.ReasonCatalogNotFound)
	case !usable:
		v.Awaiting = awaited
		return v.refused(resolver.ReasonCatalogUnavailable)
	case hold && awaited != nil:
		v.Awaiting = awaited
		return v.refused(resolver.ReasonAwaitingCatalog)
	}

	v.Provisional = awaited
	switch {
	case winner == nil:
		return v.refused(r.emptyFilter(&e, &f))
	case tied != nil:
		v.Tied = append([]catalog.ID{from.ID}, tied...)
		return v.refused(ReasonAmbiguousCatalog)
	case !winner.Versioned:
		v.Refused, v.Catalog = winner.Bundle, from.ID
		return v.refused(ReasonUnsupportedBundle)
	case dependencyOf(winner.Bundle) != "":
		v.Refused, v.Catalog = winner.Bundle, from.ID
		return v.refused(ReasonUnsupportedDependency)
	case e.Installed == Installed{}:
		v.Outcome = resolver.OutcomeInstall
	case e.Installed.Name != winner.Bundle.Name():
		v.Outcome = resolver.OutcomeUpgrade
	default:
		v.Outcome, v.OutOfReach = resolver.OutcomeUpToDate, r.highestAbove(&e, &f, winner.Bundle)
	}
	v.Bundle, v.Catalog, v.Deprecations = winner.Bundle, from.ID, deprecations(&e, from, winner)
	return v
}

func (v Verdict) refused(reason resolver.Reason) Verdict {
	v.Outcome, v.Reason = resolver.OutcomeHeld, reason
	if v.Installed == (Installed{}) {
		v.Outcome = resolver.OutcomeBlocked
	}
	return v
}

// offers yields the bundles of an extension's package in every catalog that it can use.
func (r *Request) offers(e *Extension) iter.Seq[*catalog.Declared] {
	return func(yield func(*catalog.Declared) bool) {
		for i := range r.Catalogs {
			if c := &r.Catalogs[i]; e.selects(c) && c.Usable() {
				declared := c.Snapshot.Declared(e.Package)
				for j := range slices.Backward(declared) {
					if !yield(&declared[j]) {
						return
					}
				}
			}
		}
	}
}

// emptyFilter names the first filter that leaves nothing in any catalog.
func (r *Request) emptyFilter(e *Extension, f *filters) resolver.Reason {
	reason := resolver.ReasonPackageNotFound
	for d := range r.offers(e) {
		switch {
		case f.passesChannels(d) && f.passesRange(d):
			return resolver.ReasonNoUpgradePath
		case f.passesChannels(d):
			reason = resolver.ReasonOutOfRange
		case reason == resolver.ReasonPackageNotFound:
			reason = resolver.ReasonChannelNotFound
		}
	}
	return reason
}

// highestAbove returns the highest bundle above floor that is not deprecated and passes the channels and the range, or nil.
func (r *Request) highestAbove(e *Extension, f *filters, floor *catalog.Bundle) (highest *catalog.Bundle) {
	for d := range r.offers(e) {
		if d.Versioned && !d.Deprecated && compareVersions(versionOf(d.Bundle), versionOf(floor)) > 0 && f.passesChannels(d) && f.passesRange(d) {
			highest, floor = d.Bundle, d.Bundle
		}
	}
	return highest
}

func deprecations(e *Extension, from *Catalog, chosen *catalog.Declared) (notices []catalog.Deprecation) {
	p := from.Snapshot.Package(e.Package)
	if p == nil {
		return nil
	}
	if message := p.Deprecation(); message != "" {
		notices = append(notices, catalog.Deprecation{Package: e.Package, Message: message})
	}
	for _, name := range e.Channels {
		if c := p.Channel(name); c != nil && c.Deprecation() != "" {
			notices = append(notices, catalog.Deprecation{Package: e.Package, Channel: name, Message: c.Deprecation()})
		}
	}
	if chosen.Deprecated {
		notices = append(notices, catalog.Deprecation{Package: e.Package, Bundle: chosen.Bundle.Name(), Message: chosen.Bundle.Deprecation()})
	}
	return notices
}
