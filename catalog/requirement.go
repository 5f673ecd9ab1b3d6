package catalog

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/go-json-experiment/json"

	"github.com/bulkhead/bulkhead/internal/document"
)

// Requirement is a test that some one bundle of a namespace must pass.
type Requirement struct {
	source propertyKey
	test   test
	rules  []*celRule // all that the test holds
	// failureMessage is the outermost one of a constraint.
	failureMessage string
}

type testKind uint8

const (
	testAPI testKind = iota
	testPackage
	testLabel
	testCEL
	testAll
	testAny
	testNot
)

type test struct {
	kind     testKind
	api      API
	name     string // of the package or label
	versions Range
	rule     *celRule
	parts    []test
}

// MetBy reports whether b passes the test.
func (r *Requirement) MetBy(b *Bundle) bool {
	met, _ := r.Test(context.Background(), b) // only a context's end is an error
	return met
}

// Test is [Requirement.MetBy] under a context, which it consults only before it
// runs a CEL rule. Its error is the context's.
func (r *Requirement) Test(ctx context.Context, b *Bundle) (bool, error) {
	var meter celMeter
	met := r.test.passes(ctx, b, &meter)
	if meter.stopped != nil {
		return false, meter.stopped
	}
	return met, nil
}

// Target returns the package or else the API that it asks for, if it tests
// nothing else, whichever type of property states it. Otherwise both are zero.
func (r *Requirement) Target() (pkg string, api API) {
	if r.test.kind == testPackage {
		return r.test.name, API{}
	}
	return "", r.test.api
}

// MetByAPI reports whether the API alone, provided by no bundle, meets it: the
// requirement asks for that API, and for nothing that only a bundle has.
func (r *Requirement) MetByAPI(api API) bool {
	return r.test.asksFor(api) && r.MetBy(&Bundle{apis: []API{api}})
}

// Package returns the package that an olm.package.required property names, and
// "" for any other requirement.
func (r *Requirement) Package() string {
	if r.source.propertyType != typeRequiredPackage {
		return ""
	}
	return r.test.name
}

// Property returns the property that states the requirement.
func (r *Requirement) Property() Property {
	return Property{Type: r.source.propertyType, Value: []byte(r.source.value)}
}

// FailureMessage returns what a constraint's author says to do if it is unmet, or "".
func (r *Requirement) FailureMessage() string { return r.failureMessage }

// String words the requirement so that it can follow "requires".
func (r *Requirement) String() string { return r.test.String() }

func (t *test) passes(ctx context.Context, b *Bundle, meter *celMeter) bool {
	switch t.kind {
	case testAPI:
		return slices.Contains(b.apis, t.api)
	case testPackage:
		return b.pkg == t.name && b.versioned && t.versions.Contains(b.version())
	case testLabel:
		return b.rare != nil && slices.Contains(b.rare.labels, t.name)
	case testCEL:
		return t.rule.matches(ctx, b, meter)
	default:
		// "all" is decided by a part that fails; "any" and "not" by one that passes.
		for i := range t.parts {
			if t.parts[i].passes(ctx, b, meter) != (t.kind == testAll) {
				return t.kind == testAny
			}
		}
		return t.kind != testAny
	}
}

func (t *test) asksFor(api API) bool {
	if t.kind == testAPI {
		return t.api == api
	}
	return t.kind != testNot && slices.ContainsFunc(t.parts, func(part test) bool { return part.asksFor(api) })
}

func (t *test) String() string {
	switch t.kind {
	case testAPI:
		return t.api.String()
	case testPackage:
		return t.name + " " + t.versions.String()
	case testLabel:
		return "label " + t.name
	case testCEL:
		return "a bundle for which " + t.rule.source
	}
	parts := make([]string, len(t.parts))
	for i := range t.parts {
		parts[i] = t.parts[i].String()
	}
	words := map[testKind]string{testAll: "all of", testAny: "any of", testNot: "none of"}
	return words[t.kind] + " [" + strings.Join(parts, ", ") + "]"
}

// constraintValue is an olm.constraint, of which the simple requirements are special cases.
type constraintValue struct {
	FailureMessage string             `json:"failureMessage"`
	API            *API               `json:"gvk"`
	Package        *packageRangeValue `json:"package"`
	All            *compoundValue     `json:"all"`
	Any            *compoundValue     `json:"any"`
	Not            *compoundValue     `json:"not"`
	CEL            *struct {
		Rule string `json:"rule"`
	} `json:"cel"`
	label *labelValue
}

type compoundValue struct {
	Constraints []constraintValue `json:"constraints"`
}

func parseRequirement(source propertyKey, limits Limits) (*Requirement, error) {
	var c constraintValue
	var err error
	switch value := []byte(source.value); source.propertyType {
	case typeRequiredAPI:
		err = json.Unmarshal(value, &c.API, document.Caseless)
	case typeRequiredPackage:
		err = json.Unmarshal(value, &c.Package, document.Caseless)
	case typeRequiredLabel:
		err = json.Unmarshal(value, &c.label, document.Caseless)
	default:
		if len(value) > limits.ConstraintBytes {
			return nil, fmt.Errorf("its %d bytes are %w of %d", len(value), document.ConstraintBytes, limits.ConstraintBytes)
		}
		err = json.Unmarshal(value, &c, document.Caseless, json.RejectUnknownMembers(true))
	}
	if err != nil {
		return nil, err
	}
	r := &Requirement{source: source}
	if r.test, err = r.compile(c, limits); err != nil {
		return nil, err
	}
	return r, nil
}

// compile takes the first kind that c sets, in the order that OLM does.
func (r *Requirement) compile(c constraintValue, limits Limits) (t test, err error) {
	if r.failureMessage == "" {
		r.failureMessage = c.FailureMessage
	}
	var parts []constraintValue
	switch {
	case c.API != nil && c.API.Kind == "", c.Package != nil && c.Package.PackageName == "", c.label != nil && c.label.Label == "":
		return t, errors.New("it names no kind, packageName or label: is a field misspelt?")
	case c.API != nil:
		return test{kind: testAPI, api: *c.API}, nil
	case c.Package != nil:
		versions, err := ParseRange(string(c.Package.VersionRange))
		return test{kind: testPackage, name: string(c.Package.PackageName), versions: versions}, err
	case c.label != nil:
		return test{kind: testLabel, name: string(c.label.Label)}, nil
	case c.All != nil:
		t.kind, parts = testAll, c.All.Constraints
	case c.Any != nil:
		t.kind, parts = testAny, c.Any.Constraints
	case c.Not != nil:
		t.kind, parts = testNot, c.Not.Constraints
	case c.CEL != nil:
		rule := newCELRule(c.CEL.Rule, limits)
		r.rules = append(r.rules, rule)
		return test{kind: testCEL, rule: rule}, nil
	default:
		return t, errors.New("it requires nothing")
	}
	t.parts = make([]test, len(parts))
	for i, part := range parts {
		if t.parts[i], err = r.compile(part, limits); err != nil {
			return t, err
		}
	}
	return t, nil
}
