package inside

import (
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/bulkhead/bulkhead/catalog"
)

// Deployments are the selectors of a CSV's Deployments, by the Deployment's name.
type Deployments map[string]Selector

// Selector is a Kubernetes label selector.
type Selector struct {
	MatchLabels      map[string]string `json:"matchLabels"`
	MatchExpressions []Expression      `json:"matchExpressions"`
}

// Expression is one of a selector's matchExpressions.
type Expression struct {
	Key      string   `json:"key"`
	Operator string   `json:"operator"`
	Values   []string `json:"values"`
}

// Selectors reads the Deployments of the CSV among a bundle's manifests, which are JSON. If there
// is no CSV, or one without an install strategy, the error is [catalog.ErrNoManifests].
func Selectors(manifests [][]byte) (Deployments, error) {
	for _, manifest := range manifests {
		var header struct{ Kind string }
		if json.Unmarshal(manifest, &header) != nil || header.Kind != "ClusterServiceVersion" {
			continue
		}
		var csv struct {
			Spec struct {
				Install struct {
					Strategy string
					Spec     struct {
						Deployments []struct {
							Name string
							Spec struct{ Selector Selector }
						}
					}
				}
			}
		}
		if err := json.Unmarshal(manifest, &csv); err != nil {
			return nil, fmt.Errorf("the CSV's Deployments cannot be read: %w", err)
		}
		deployments := Deployments{}
		for _, d := range csv.Spec.Install.Spec.Deployments {
			deployments[d.Name] = d.Spec.Selector
		}
		if len(deployments) > 0 || csv.Spec.Install.Strategy != "" {
			return deployments, nil
		}
	}
	return nil, catalog.ErrNoManifests
}

// SelectorChange is a Deployment that an upgrade keeps, with another selector. OLM
// updates it in place, and the API server refuses that.
type SelectorChange struct {
	Deployment string
	From, To   Selector
}

// ChangedSelectors returns the changes from one CSV to the next, by Deployment.
func ChangedSelectors(old, next Deployments) (changes []SelectorChange) {
	for _, name := range slices.Sorted(maps.Keys(old)) {
		if to, kept := next[name]; kept && !to.equal(old[name]) {
			changes = append(changes, SelectorChange{name, old[name], to})
		}
	}
	return changes
}

// String words the change, with the upgrade as its subject.
func (c SelectorChange) String() string {
	return fmt.Sprintf("it changes the selector of Deployment %s, which is immutable, from %s to %s", c.Deployment, c.From, c.To)
}

// equal compares as the API server does, to which the order of expressions matters.
func (s Selector) equal(other Selector) bool {
	return maps.Equal(s.MatchLabels, other.MatchLabels) && slices.EqualFunc(s.MatchExpressions, other.MatchExpressions, func(a, b Expression) bool {
		return a.Key == b.Key && a.Operator == b.Operator && slices.Equal(a.Values, b.Values)
	})
}

// String gives the selector's terms, in braces.
func (s Selector) String() string {
	var terms []string
	for _, key := range slices.Sorted(maps.Keys(s.MatchLabels)) {
		terms = append(terms, key+"="+s.MatchLabels[key])
	}
	for _, e := range s.MatchExpressions {
		terms = append(terms, strings.Join(append([]string{e.Key, e.Operator}, e.Values...), " "))
	}
	return "{" + strings.Join(terms, ", ") + "}"
}
