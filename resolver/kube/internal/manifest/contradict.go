package manifest

import (
	"slices"

	"github.com/operator-framework/api/pkg/operators/v1alpha1"

	"github.com/bulkhead/bulkhead/resolver/finding"
)

// Contradict reports whether two of the sets leave an object of OLM different, by themselves or through policies.
func Contradict(sets ...*Set) bool {
	homeless := map[string]bool{} // such a Subscription may turn out to be any of its name
	for _, s := range sets {
		for _, next := range s.changes {
			homeless[next.from.homeless] = true
		}
	}
	earlier := map[finding.Reference][]change{}
	for _, s := range sets {
		own := map[finding.Reference][]change{}
		for ref, outcome := range s.outcomes() {
			if ref.Kind == v1alpha1.SubscriptionKind && homeless[ref.Name] {
				ref.Namespace = ""
			}
			if slices.ContainsFunc(earlier[ref], outcome.contradicts) {
				return true
			}
			if outcome.partial || !slices.ContainsFunc(earlier[ref], func(other change) bool { return !other.partial }) {
				own[ref] = append(own[ref], outcome)
			}
		}
		for ref, outcomes := range own {
			earlier[ref] = append(earlier[ref], outcomes...)
		}
	}
	return false
}

// outcomes has one change for each object that people declare, in place of all that the set has for it.
func (s *Set) outcomes() map[finding.Reference]change {
	outcomes := map[finding.Reference]change{}
	for _, next := range s.changes {
		last, seen := outcomes[next.ref]
		switch {
		case !slices.Contains(declaredKinds, next.ref.Kind), next.from.homeless != "" && next.ref.Kind != v1alpha1.SubscriptionKind, seen && last.from.method == removing:
			continue
		case seen && (next.partial || next.from.method == merging):
			next.object, next.partial = merged(next, last.object), next.partial && last.partial
		}
		outcomes[next.ref] = next
	}
	return outcomes
}

func (next change) contradicts(other change) bool {
	switch removes := next.from.method == removing; {
	case removes || other.from.method == removing:
		return removes != (other.from.method == removing)
	case next.partial != other.partial:
		return false // one is meant to alter the other
	case next.partial:
		return len(differences(merged(next, other.object), merged(other, next.object))) > 0
	}
	return len(differences(next.object, other.object)) > 0
}
