package catalog

import (
	"errors"
	"slices"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/bulkhead/bulkhead/catalog/internal/bulk"
	"github.com/bulkhead/bulkhead/internal/document"
)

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
	m := t.recognise(written)
	if m == nil {
		m = t.decode(written)
	}
	t.meanings[written] = m
	t.footprint += m.footprint(p.Value)
	return m
}

// recognise returns what decode would for an API or package that is spelt as opm
// and OLM spell it, as most properties are, with no JSON decoder. Otherwise it returns nil.
// Without it, a resolution from objects takes two fifths longer.
func (t *propertyTable) recognise(written propertyKey) *meaning {
	m := meaning{id: len(t.meanings)}
	if s, ok := plainStrings(written.value, `{"group":"`, `,"kind":"`, `,"version":"`); ok && written.propertyType == typeAPI {
		m.api = API{Group: s[0], Kind: s[1], Version: s[2]}
	} else if s, ok := plainStrings(written.value, `{"packageName":"`, `,"version":"`); ok && written.propertyType == typePackage {
		m.pkg = packageValue{PackageName: document.Scalar(s[0]), Version: document.Scalar(s[1])}
	} else {
		return nil
	}
	m.property = &property{propertyKey: written}
	return new(m)
}

// plainStrings reads a JSON object that consists of the openers, each followed by a string with no escapes.
func plainStrings(object string, openers ...string) (values [3]string, ok bool) {
	for i, opener := range openers {
		if object, ok = strings.CutPrefix(object, opener); !ok {
			return values, false
		}
		values[i], object, _ = strings.Cut(object, `"`)
		if strings.ContainsFunc(values[i], func(r rune) bool { return r < ' ' || r > '~' || r == '\\' }) {
			return values, false
		}
	}
	return values, object == "}"
}

// decode returns the meaning that all spellings of the property share.
func (t *propertyTable) decode(written propertyKey) *meaning {
	canonical := written
	formatted, err := jsontext.AppendFormat(nil, written.value, document.Lenient, jsontext.ReorderRawObjects(true))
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
			m.err = bulk.PropertyError(written.propertyType, err)
		}
		if len(formatted) > 0 && !misshapen(written.propertyType, err) {
			m.err = tolerate(m.err)
		}
	}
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

// misshapen reports whether err is one that opm, which only decodes a few types, would meet too.
func misshapen(propertyType string, err error) bool {
	_, undecodable := errors.AsType[*json.SemanticError](err)
	return undecodable && slices.Contains([]string{typePackage, typeAPI, typeRequiredPackage, typeRequiredAPI}, propertyType)
}
