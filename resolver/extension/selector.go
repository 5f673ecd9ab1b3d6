package extension

import (
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"
)

// NameLabel is the label that holds a ClusterCatalog's own name.
const NameLabel = "olm.operatorframework.io/metadata.name"

// Selector is a Kubernetes label selector, as plain data. The zero Selector matches everything.
type Selector struct {
	MatchLabels      map[string]string `json:"matchLabels,omitempty"`
	MatchExpressions []Expression      `json:"matchExpressions,omitempty"`
}

// Expression is a test on one label.
type Expression struct {
	Key      string   `json:"key"`
	Operator Operator `json:"operator"`
	Values   []string `json:"values,omitempty"`
}

// Operator relates a label to an expression's values.
type Operator string

// The operators. The first two need values, and the others take none.
const (
	In           Operator = "In"
	NotIn        Operator = "NotIn"
	Exists       Operator = "Exists"
	DoesNotExist Operator = "DoesNotExist"
)

// Only returns the selector that matches just the named catalog.
func Only(name string) Selector { return Selector{MatchLabels: map[string]string{NameLabel: name}} }

// Without returns a selector that matches what s does, less the named catalogs.
func (s Selector) Without(names ...string) Selector {
	s.MatchExpressions = append(slices.Clip(s.MatchExpressions), Expression{Key: NameLabel, Operator: NotIn, Values: names})
	return s
}

// String returns the selector as kubectl takes it.
func (s Selector) String() string {
	var terms []string
	for _, key := range slices.Sorted(maps.Keys(s.MatchLabels)) {
		terms = append(terms, key+"="+s.MatchLabels[key])
	}
	for _, e := range s.MatchExpressions {
		switch e.Operator {
		case Exists:
			terms = append(terms, e.Key)
		case DoesNotExist:
			terms = append(terms, "!"+e.Key)
		default:
			terms = append(terms, fmt.Sprintf("%s %s (%s)", e.Key, strings.ToLower(string(e.Operator)), strings.Join(e.Values, ",")))
		}
	}
	return strings.Join(terms, ",")
}

func (s Selector) empty() bool { return len(s.MatchLabels)+len(s.MatchExpressions) == 0 }

func (s Selector) matches(c *Catalog) bool {
	for key, want := range s.MatchLabels {
		if value, has := c.label(key); !has || value != want {
			return false
		}
	}
	for _, e := range s.MatchExpressions {
		value, has := c.label(e.Key)
		if e.Operator == In || e.Operator == NotIn {
			has = has && slices.Contains(e.Values, value)
		}
		if has != (e.Operator == In || e.Operator == Exists) {
			return false
		}
	}
	return true
}

func (c *Catalog) label(key string) (value string, has bool) {
	if key == NameLabel {
		return c.ID.Name, true
	}
	value, has = c.Labels[key]
	return value, has
}

// validate refuses what Kubernetes refuses.
func (s Selector) validate() error {
	if len(s.MatchLabels) > 0 {
		for _, key := range slices.Sorted(maps.Keys(s.MatchLabels)) {
			if err := validateLabel(key, s.MatchLabels[key]); err != nil {
				return err
			}
		}
	}
	for _, e := range s.MatchExpressions {
		switch takesValues := e.Operator == In || e.Operator == NotIn; {
		case !takesValues && e.Operator != Exists && e.Operator != DoesNotExist:
			return fmt.Errorf("the operator %q is not In, NotIn, Exists or DoesNotExist", e.Operator)
		case takesValues && len(e.Values) == 0:
			return fmt.Errorf("the operator %s needs values", e.Operator)
		case !takesValues && len(e.Values) > 0:
			return fmt.Errorf("the operator %s takes no values", e.Operator)
		}
		if err := validateLabel(e.Key, e.Values...); err != nil {
			return err
		}
	}
	return nil
}

var (
	labelWord = regexp.MustCompile(`^[A-Za-z0-9]([-A-Za-z0-9_.]*[A-Za-z0-9])?$`)
	subdomain = regexp.MustCompile(`^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$`)
)

func isLabelWord(s string) bool { return len(s) <= 63 && labelWord.MatchString(s) }

func isSubdomain(s string) bool { return len(s) <= 253 && subdomain.MatchString(s) }

func validateLabel(key string, values ...string) error {
	if prefix, name, prefixed := strings.Cut(key, "/"); key != NameLabel && !isLabelWord(key) && (!prefixed || !isSubdomain(prefix) || !isLabelWord(name)) {
		return fmt.Errorf("%q is not a valid label key", key)
	}
	for _, value := range values {
		if value != "" && !isLabelWord(value) {
			return fmt.Errorf("%q is not a valid label value", value)
		}
	}
	return nil
}
