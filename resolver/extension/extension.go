// Package extension has the rules of OLM v1: which bundle a ClusterExtension
// gets from a set of ClusterCatalogs.
//
// [Resolve] gives OLM v1's answers, with two differences. A catalog that has
// failed affects only the answers that its content could change, and a refusal
// names its cause. [UpgradePath] follows an extension's upgrades to their end,
// [Refusals] says what OLM v1 cannot install, and [Remedies] finds the edits that
// get an extension what it asks for.
//
// All are pure functions, and safe for concurrent use.
package extension

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/bulkhead/bulkhead/catalog"
	"github.com/bulkhead/bulkhead/resolver"
)

// Request is what a cluster has of OLM v1. The order of its slices has no
// effect, and nothing in this package modifies it.
type Request struct {
	Extensions []Extension
	// Catalogs are all the ClusterCatalogs, failed ones included.
	Catalogs []Catalog
	// OnOutage says what to do with an answer that a failed catalog could alter.
	OnOutage resolver.OutagePolicy
	// AvoidChannels has patterns, as for [path.Match], of the channels to which no remedy may lead.
	AvoidChannels []string
	// Budget is the time that one call of [UpgradePath] or [Remedies] may take.
	// Zero means two seconds. [Resolve] makes no search, and needs none.
	Budget time.Duration
}

// Extension is a ClusterExtension.
type Extension struct {
	// Name is unique in the request.
	Name    string
	Package string
	// Version, if set, is a range in the syntax of Masterminds/semver.
	Version string
	// Channels, if there are any, are those that a bundle must be in one of.
	Channels []string
	// Selector chooses among the catalogs.
	Selector Selector
	// SelfCertified lets it move to any version, whatever the upgrade edges say.
	SelfCertified bool
	// Installed is zero if nothing is.
	Installed Installed
	// Err, if set, says why its object cannot be trusted. It then stays where it is.
	Err error
}

// Installed is the bundle that an extension's status names.
type Installed struct {
	Name    string
	Version string
}

// Catalog is a ClusterCatalog. Its ID needs no namespace.
type Catalog struct {
	catalog.View
	// Labels are what selectors match. [NameLabel] is implied.
	Labels map[string]string
	// Unavailable makes it count as not existing.
	Unavailable bool
}

// Result has the answers. Reasons and choices are stable across releases; the text of messages is not.
type Result struct {
	// Extensions has one verdict for every extension, by name.
	Extensions []Verdict
	// CatalogErrors lists the available catalogs that could not be read, by ID.
	CatalogErrors []*resolver.CatalogError
}

// The reasons that only an extension has. It can also have, from package resolver,
// CatalogNotFound, CatalogUnavailable, PackageNotFound, ChannelNotFound, OutOfRange,
// NoUpgradePath, AwaitingCatalog and, at the end of a [Path], Undecided.
const (
	ReasonInvalidExtension       resolver.Reason = "InvalidExtension"       // no package, or a selector, range or installed version that does not parse
	ReasonAmbiguousCatalog       resolver.Reason = "AmbiguousCatalog"       // catalogs of equal priority each offer a bundle
	ReasonUnsupportedDependency  resolver.Reason = "UnsupportedDependency"  // the chosen bundle declares a dependency
	ReasonUnsupportedBundle      resolver.Reason = "UnsupportedBundle"      // its version cannot be read or, in a Refusal, it owns an API service
	ReasonUnsupportedInstallMode resolver.Reason = "UnsupportedInstallMode" // in a Refusal: it cannot watch all namespaces
)

// Verdict is the answer for one extension.
type Verdict struct {
	Extension string
	// Outcome is Upgrade for any change of the bundle's name, even to a lower version.
	Outcome resolver.Outcome
	// Reason is set if the outcome is Held or Blocked.
	Reason resolver.Reason
	// Message stands alone in a status condition: one line of at most 256 bytes.
	Message   string
	Installed Installed
	// Bundle is the one that it ends with. It is nil if there is a Reason.
	Bundle *catalog.Bundle
	// Refused is the bundle that was chosen and then refused, if one was.
	Refused *catalog.Bundle
	// Catalog is where Bundle or Refused comes from.
	Catalog catalog.ID
	// Tied are the catalogs behind ReasonAmbiguousCatalog.
	Tied []catalog.ID
	// OutOfReach is, for one that is UpToDate, the highest later version that is
	// not deprecated and passes its channels and its range, or nil.
	OutOfReach *catalog.Bundle
	// Tolerated says that OLM v1 reports success despite ReasonCatalogNotFound.
	Tolerated bool
	// Provisional lists, under OutageOmit, failed catalogs that could change the verdict.
	Provisional []catalog.ID
	// Awaiting lists the failed catalogs behind ReasonAwaitingCatalog or ReasonCatalogUnavailable.
	Awaiting []catalog.ID
	// Deprecations are the notices about its package, the channels that it names, and Bundle.
	Deprecations []catalog.Deprecation
}

// Changes reports whether a bundle is to be installed.
func (v Verdict) Changes() bool {
	return v.Outcome == resolver.OutcomeInstall || v.Outcome == resolver.OutcomeUpgrade
}

// Resolve answers each extension alone, as OLM v1 does. It returns an error only
// if ctx ends or the request is malformed.
func Resolve(ctx context.Context, request Request) (*Result, error) {
	if err := request.prepare(); err != nil {
		return nil, err
	}
	result := &Result{Extensions: make([]Verdict, len(request.Extensions))}
	for i, e := range request.Extensions {
		if err := ctx.Err(); err != nil {
			return nil, err
		}
		result.Extensions[i] = request.decide(e)
		result.Extensions[i].Message = request.word(e, result.Extensions[i])
	}
	slices.SortFunc(result.Extensions, func(a, b Verdict) int { return cmp.Compare(a.Extension, b.Extension) })
	for i := 1; i < len(result.Extensions); i++ {
		if name := result.Extensions[i].Extension; name == result.Extensions[i-1].Extension {
			return nil, fmt.Errorf("%w: two extensions are named %q", resolver.ErrInvalidRequest, name)
		}
	}
	for _, c := range request.Catalogs {
		if !c.Unavailable && (c.Err != nil || !c.Usable()) {
			err := c.Err
			if err == nil {
				err = &catalog.Error{Reason: catalog.ReasonNoLocation}
			}
			result.CatalogErrors = append(result.CatalogErrors, &resolver.CatalogError{Catalog: c.ID, Reason: catalog.ReasonOf(err), Stale: c.Usable(), Err: err})
		}
	}
	return result, nil
}

// prepare validates a copy of a request, and puts its catalogs in order.
func (r *Request) prepare() error {
	if r.OnOutage != "" && r.OnOutage != resolver.OutageOmit && r.OnOutage != resolver.OutageHold {
		return fmt.Errorf("%w: unknown outage policy %q", resolver.ErrInvalidRequest, r.OnOutage)
	}
	byID := func(a, b Catalog) int { return a.ID.Compare(b.ID) }
	if !slices.IsSortedFunc(r.Catalogs, byID) {
		r.Catalogs = slices.SortedFunc(slices.Values(r.Catalogs), byID)
	}
	for i := 1; i < len(r.Catalogs); i++ {
		if id := r.Catalogs[i].ID; id == r.Catalogs[i-1].ID {
			return fmt.Errorf("%w: two catalogs are named %q", resolver.ErrInvalidRequest, id)
		}
	}
	return nil
}

// Selected returns the available catalogs that an extension's selector matches, failed ones included.
func (r Request) Selected(e Extension) []Catalog {
	return slices.DeleteFunc(slices.Clone(r.Catalogs), func(c Catalog) bool { return !e.selects(&c) })
}

func (e *Extension) selects(c *Catalog) bool { return !c.Unavailable && e.Selector.matches(c) }

// InstalledBundle returns the catalogs' bundle of the installed name, or nil, and
// where it is. It prefers the catalogs that the extension selects, and then higher priority.
func (r Request) InstalledBundle(e Extension) (bundle *catalog.Bundle, from catalog.ID) {
	var best *Catalog
	for i := range r.Catalogs {
		c := &r.Catalogs[i]
		if !c.Usable() || best != nil && cmp.Or(compareBools(e.selects(c), e.selects(best)), cmp.Compare(c.Priority, best.Priority), best.ID.Compare(c.ID)) < 0 {
			continue
		}
		for _, d := range c.Snapshot.Declared(e.Package) {
			if d.Bundle.Name() == e.Installed.Name {
				best, bundle, from = c, d.Bundle, c.ID
			}
		}
	}
	return bundle, from
}

// With returns the extension once it has installed a bundle.
func (e Extension) With(installed *catalog.Bundle) Extension {
	version, _ := installed.Version()
	e.Installed = Installed{Name: installed.Name(), Version: version.String()}
	return e
}
