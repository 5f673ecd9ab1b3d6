package resolver

import (
	"cmp"
	"slices"

	"github.com/bulkhead/bulkhead/catalog"
)

// Difference is what one result of a namespace says that another does not.
type Difference struct {
	// Verdicts has the subscriptions whose outcome, reason or bundle differs, by name.
	Verdicts []VerdictDifference
	// Added are the changes that only the second result makes, and Dropped those
	// that only the first does. A change is its bundle's name and its catalog.
	Added, Dropped []Change
	// Problems are those that only the second result has.
	Problems []Problem
}

// VerdictDifference is one subscription's verdict in each of two results. It is
// the zero Verdict in a result that lacks the subscription.
type VerdictDifference struct {
	Subscription  string
	Before, After Verdict
}

// Diff compares two results, such as those without and with a proposed
// subscription. They need not come from the same snapshots.
func Diff(before, after *Result) Difference {
	d := Difference{
		Added:    missingFrom(before.Changes, after.Changes, identifyChange),
		Dropped:  missingFrom(after.Changes, before.Changes, identifyChange),
		Problems: missingFrom(before.Problems, after.Problems, func(p Problem) string { return p.Message }),
	}
	for _, is := range after.Subscriptions {
		was, _ := before.Verdict(is.Subscription)
		if was.Outcome != is.Outcome || was.Reason != is.Reason || endsWith(was) != endsWith(is) {
			d.Verdicts = append(d.Verdicts, VerdictDifference{Subscription: is.Subscription, Before: was, After: is})
		}
	}
	for _, was := range missingFrom(after.Subscriptions, before.Subscriptions, func(v Verdict) string { return v.Subscription }) {
		d.Verdicts = append(d.Verdicts, VerdictDifference{Subscription: was.Subscription, Before: was})
	}
	slices.SortFunc(d.Verdicts, func(a, b VerdictDifference) int { return cmp.Compare(a.Subscription, b.Subscription) })
	return d
}

type changeIdentity struct {
	catalog catalog.ID
	bundle  string
}

func identifyChange(c Change) changeIdentity { return changeIdentity{c.Catalog, c.Bundle.Name()} }

func endsWith(v Verdict) string {
	if v.Bundle == nil {
		return ""
	}
	return v.Bundle.Name()
}

// missingFrom returns the items that have no counterpart in others.
func missingFrom[T any, K comparable](others, items []T, identify func(T) K) (missing []T) {
	known := make(map[K]bool, len(others))
	for _, other := range others {
		known[identify(other)] = true
	}
	for _, item := range items {
		if !known[identify(item)] {
			missing = append(missing, item)
		}
	}
	return missing
}
