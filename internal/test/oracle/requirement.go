package oracle

import (
	"encoding/json"
	"slices"

	"github.com/blang/semver/v4"
	"github.com/operator-framework/api/pkg/constraints"

	"github.com/bulkhead/bulkhead/catalog"
)

// Kind says what a Requirement tests, and so which of its fields are set.
type Kind int

// The kinds of requirement. The zero Kind is one that could not be read.
const (
	NeedsAPI     Kind = iota + 1 // API
	NeedsPackage                 // Package and Range
	NeedsLabel                   // Label; a CEL rule if it is a constraint
	NeedsAll                     // Parts
	NeedsAny                     // Parts
	NeedsNone                    // Parts
	needsRule                    // Rule; only ever decoded
)

// Requirement is a test that one selected bundle must pass.
type Requirement struct {
	Kind Kind
	// Constraint states it as an olm.constraint. Compound kinds must set it; their parts do not.
	Constraint     bool
	API            catalog.API
	Package, Range string
	Label          string
	Rule           string
	Parts          []Requirement
}

func (r Requirement) metBy(b *Bundle) bool {
	met := func(part Requirement) bool { return part.metBy(b) }
	switch r.Kind {
	case NeedsAPI:
		return slices.Contains(b.APIs, r.API)
	case NeedsPackage:
		return b.Package == r.Package && inRange(r.Range, b.Version)
	case NeedsLabel:
		return slices.Contains(b.Labels, r.Label)
	case NeedsAll:
		return !slices.ContainsFunc(r.Parts, func(part Requirement) bool { return !met(part) })
	case NeedsAny:
		return slices.ContainsFunc(r.Parts, met)
	case NeedsNone:
		return !slices.ContainsFunc(r.Parts, met)
	case needsRule:
		return passesRule(r.Rule, b.raw)
	}
	return false
}

// metOutside reports whether one of the APIs, with no bundle behind it, meets r.
func (r Requirement) metOutside(apis []catalog.API) bool {
	return slices.ContainsFunc(apis, func(api catalog.API) bool {
		return r.asksFor(api) && r.metBy(&Bundle{APIs: []catalog.API{api}})
	})
}

func (r Requirement) asksFor(api catalog.API) bool {
	if r.Kind == NeedsAll || r.Kind == NeedsAny {
		return slices.ContainsFunc(r.Parts, func(part Requirement) bool { return part.asksFor(api) })
	}
	return r.Kind == NeedsAPI && r.API == api
}

func (r Requirement) unparsable() bool {
	return r.Kind == 0 || r.Kind == NeedsPackage && (r.Package == "" || !validRange(r.Range)) ||
		r.Kind == NeedsAPI && r.API.Kind == "" || slices.ContainsFunc(r.Parts, Requirement.unparsable)
}

func validRange(source string) (valid bool) {
	// An empty alternative parses, and panics once evaluation reaches it.
	defer func() { valid = recover() == nil && valid }()
	contains, err := semver.ParseRange(source)
	if err != nil {
		return false
	}
	contains(semver.Version{})
	contains(semver.Version{Major: 1 << 60})
	return true
}

func inRange(source, version string) bool {
	v, err := semver.ParseTolerant(version)
	return err == nil && validRange(source) && semver.MustParseRange(source)(v)
}

func lower(a, b string) bool {
	x, _ := semver.ParseTolerant(a)
	y, _ := semver.ParseTolerant(b)
	return x.LT(y)
}

// passesRule evaluates a CEL rule with the API module's evaluator. An error is no match.
func passesRule(rule string, properties []catalog.Property) bool {
	program, err := constraints.NewCelEnvironment().Validate(rule)
	if err != nil {
		return false
	}
	var decoded []map[string]any
	if json.Unmarshal(encode(properties), &decoded) != nil {
		return false
	}
	passes, err := program.Evaluate(map[string]any{constraints.PropertiesKey: decoded})
	return err == nil && passes
}
