package resolver

import (
	"context"
	"fmt"

	"github.com/bulkhead/bulkhead/catalog"
)

// Explanation is the case for one verdict. String words it for people.
type Explanation struct {
	Verdict Verdict
	// Facts start from the subscription and follow the chain to the cause. They
	// are empty if it got the best bundle on offer, and for certain.
	Facts []Fact
	// Remedies are alternatives, each of which was tried by solving again.
	Remedies []Remedy
}

// FactKind says what a Fact states, and so which of its fields are set. More may be added.
type FactKind string

// The kinds of fact.
const (
	// FactFollows says that Subscription follows Package and Channel in Catalogs[0],
	// from StartingCSV if that applies. Bundles are what it could have.
	FactFollows FactKind = "Follows"
	// FactStays says that the installed Bundles cannot move: there is no
	// Subscription, or it is Held for Reason, or else it is up to date.
	FactStays FactKind = "Stays"
	// FactChosen says that Subscription came first, and chose Bundles.
	FactChosen FactKind = "Chosen"
	// FactRequires says that each of Bundles has the Requirement.
	FactRequires FactKind = "Requires"
	// FactProviders says that only Bundles meet the Requirement.
	FactProviders FactKind = "Providers"
	// FactNoProvider says that nothing eligible in Catalogs meets the Requirement.
	// Reason is Ineligible if something else does. Otherwise Bundles are the
	// versions that there are of a required package, and Err may say why a search failed.
	FactNoProvider FactKind = "NoProvider"
	// FactUnavailable says that Catalogs[0] could not be searched, because of Err.
	FactUnavailable FactKind = "Unavailable"
	// FactExcluded says that Bundles are ruled out by Reason, OutOfRange or Ineligible, and Err.
	FactExcluded FactKind = "Excluded"
	// FactExclusive says that a namespace can hold only one of Bundles, which share Package or API.
	FactExclusive FactKind = "Exclusive"
	// FactReserved says that Package or API is kept for Subscription, which waits on a catalog.
	FactReserved FactKind = "Reserved"
	// FactOthersFail says that the remaining candidates, Bundles, cannot be installed either.
	FactOthersFail FactKind = "OthersFail"
)

// Fact is one step of an explanation.
type Fact struct {
	Kind FactKind
	// Depth nests it under the last fact that has a smaller one.
	Depth        int
	Subscription string
	Package      string
	Channel      string
	StartingCSV  string
	API          catalog.API
	Catalogs     []catalog.ID
	Bundles      []Span
	Requirement  *catalog.Requirement
	Reason       Reason
	Err          error
}

// Span is some versions of one package from one place.
type Span struct {
	// Catalog is the zero ID for an installed bundle.
	Catalog catalog.ID
	// Bundles are lowest version first.
	Bundles []*catalog.Bundle
}

// Explain resolves the request, and gives the facts behind one subscription's
// verdict with the remedies that work. It costs up to a few dozen resolutions.
// Its errors are those of [Resolve]; an unknown subscription is an invalid request.
func Explain(ctx context.Context, request Request, subscription string) (*Explanation, error) {
	r, err := solve(ctx, request)
	if err != nil {
		return nil, err
	}
	defer r.release()
	s := r.findSubscription(subscription)
	if s == nil {
		return nil, fmt.Errorf("%w: there is no subscription %q", ErrInvalidRequest, subscription)
	}
	e := new(Explanation)
	if err := r.judge(s, &e.Verdict); err != nil {
		return nil, err
	}
	denied := e.Verdict.Reason != "" || e.Verdict.PassedOver != nil
	if !denied && e.Verdict.Provisional == nil {
		return e, nil
	}
	if e.Facts, err = r.facts(s, e.Verdict); err == nil && denied {
		e.Remedies, err = r.remedies(s, e.Facts)
	}
	if err != nil {
		return nil, err
	}
	return e, nil
}

// ExplainAll is [Resolve] with an explanation for each verdict, in the order of
// Result.Subscriptions, all from the one resolution.
func ExplainAll(ctx context.Context, request Request) (*Result, []*Explanation, error) {
	result, err := Resolve(ctx, request)
	if err != nil {
		return nil, nil, err
	}
	explanations := make([]*Explanation, len(result.Subscriptions))
	for i, v := range result.Subscriptions {
		if explanations[i] = (&Explanation{Verdict: v}); v.Reason == "" && v.PassedOver == nil && v.Provisional == nil {
			continue
		}
		if explanations[i], err = Explain(ctx, request, v.Subscription); err != nil {
			return nil, nil, err
		}
	}
	return result, explanations, nil
}
