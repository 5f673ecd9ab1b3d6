package catalog

import (
	stdjson "encoding/json"
	"errors"
	"fmt"
	"slices"
	"sync/atomic"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	"github.com/google/cel-go/common/types/ref"

	"github.com/bulkhead/bulkhead/internal/document"
)

const (
	typePackage         = "olm.package"
	typeAPI             = "olm.gvk"
	typeLabel           = "olm.label"
	typeRequiredPackage = "olm.package.required"
	typeRequiredAPI     = "olm.gvk.required"
	typeRequiredLabel   = "olm.label.required"
	typeConstraint      = "olm.constraint"
	typeDeprecated      = "olm.deprecated"
	typeMetadata        = "olm.csv.metadata"
	typeObject          = "olm.bundle.object"
)

// Property is a typed fact about a bundle, such as olm.gvk.
type Property struct {
	Type  string             `json:"type"`
	Value stdjson.RawMessage `json:"value"`
}

// ProvidesAPI returns an olm.gvk property.
func ProvidesAPI(api API) Property { return newProperty(typeAPI, api) }

// RequiresAPI returns an olm.gvk.required property.
func RequiresAPI(api API) Property { return newProperty(typeRequiredAPI, api) }

// RequiresPackage returns an olm.package.required property.
func RequiresPackage(name, versionRange string) Property {
	return newProperty(typeRequiredPackage, packageRangeValue{document.Scalar(name), document.Scalar(versionRange)})
}

type packageValue struct {
	PackageName document.Scalar `json:"packageName"`
	Version     document.Scalar `json:"version"`
	Release     document.Scalar `json:"release,omitzero"`
}

type packageRangeValue struct {
	PackageName  document.Scalar `json:"packageName"`
	VersionRange document.Scalar `json:"versionRange"`
}

type labelValue struct {
	Label document.Scalar `json:"label"`
}

func newProperty[V API | packageValue | packageRangeValue](propertyType string, value V) Property {
	encoded, _ := json.Marshal(value, document.Lenient) // a struct of strings always encodes
	return Property{Type: propertyType, Value: encoded}
}

// property is a Property in canonical form. A package holds each only once.
type property struct {
	propertyKey
	celValue atomic.Pointer[ref.Val] // decoded when a CEL rule first needs it
}

type propertyKey struct{ propertyType, value string }

// meaning is a property with what it says about the bundles that have it.
type meaning struct {
	*property
	id          int
	api         API
	label       string
	pkg         packageValue
	requirement *Requirement
	lastUser    *Bundle // the latest bundle to list it, which reveals repeats
	err         error
}

// propertyTable parses each distinct property once.
type propertyTable struct {
	limits    Limits
	meanings  map[propertyKey]*meaning
	types     map[string]string
	apiSets   map[string][]API
	footprint int
}

func newPropertyTable(limits Limits) *propertyTable {
	return &propertyTable{
		limits:   limits.WithDefaults(),
		meanings: map[propertyKey]*meaning{},
		types:    map[string]string{},
		apiSets:  map[string][]API{},
	}
}

func (t *propertyTable) lookup(p Property) *meaning {
	if m, ok := t.meanings[propertyKey{p.Type, string(p.Value)}]; ok {
		return m
	}
	if _, ok := t.types[p.Type]; !ok {
		t.types[p.Type] = p.Type
	}
	written := propertyKey{t.types[p.Type], string(p.Value)}
	canonical := written
	formatted, err := jsontext.AppendFormat(nil, []byte(p.Value), document.Lenient, jsontext.ReorderRawObjects(true))
	if err != nil {
		canonical.value, err = "null", errors.New("its value is missing or is not JSON")
	} else if string(formatted) != written.value {
		canonical.value = string(formatted)
	}
	m, ok := t.meanings[canonical]
	if !ok || err != nil {
		m = &meaning{property: &property{propertyKey: canonical}, id: len(t.meanings)}
		if err == nil {
			err = m.parse(formatted, t.limits)
			t.meanings[canonical] = m
		}
		if err != nil {
			m.err = propertyError(p.Type, err)
		}
		if len(formatted) > 0 && !misshapen(p.Type, err) {
			m.err = tolerate(m.err)
		}
	}
	t.meanings[written] = m
	t.footprint += m.footprint(p.Value)
	return m
}

func (m *meaning) parse(value []byte, limits Limits) (err error) {
	switch m.propertyType {
	case typePackage:
		return json.Unmarshal(value, &m.pkg, document.Caseless)
	case typeAPI:
		return json.Unmarshal(value, &m.api, document.Caseless)
	case typeLabel:
		var v labelValue
		err = json.Unmarshal(value, &v, document.Caseless)
		m.label = string(v.Label)
	case typeRequiredAPI, typeRequiredPackage, typeRequiredLabel, typeConstraint:
		m.requirement, err = parseRequirement(m.propertyKey, limits)
	}
	return err
}

func propertyError(propertyType string, err error) error {
	_, err = document.Describe(err)
	return fmt.Errorf("property %s: %w", propertyType, err)
}

// misshapen reports whether err is one that opm, which only decodes a few types, would meet too.
func misshapen(propertyType string, err error) bool {
	_, undecodable := errors.AsType[*json.SemanticError](err)
	return undecodable && slices.Contains([]string{typePackage, typeAPI, typeRequiredPackage, typeRequiredAPI}, propertyType)
}
