package resolver

import (
	"github.com/bulkhead/bulkhead/catalog"
	"github.com/bulkhead/bulkhead/resolver/internal/reason"
	"github.com/bulkhead/bulkhead/resolver/internal/words"
)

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
	// Reason is Ineligible if something ineligible or skipped does. Otherwise Bundles are the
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
	// FactSkipped says that Bundles would do, but are not on offer: By skips them or,
	// if that is nil, no chain of replaces leads to them from their channel's head.
	FactSkipped FactKind = "Skipped"
	// FactMissingLink says that Bundles, the oldest entry that is newer than the
	// installed bundle, replaces Missing, which the channel lacks.
	FactMissingLink FactKind = "MissingLink"
	// FactNewerThanHead says that the installed bundle is newer than Bundles, the channel's head.
	FactNewerThanHead FactKind = "NewerThanHead"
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
	By           *catalog.Bundle
	Missing      string
}

// Span is some versions of one package from one place.
type Span struct {
	// Catalog is the zero ID for an installed bundle.
	Catalog catalog.ID
	// Bundles are lowest version first.
	Bundles []*catalog.Bundle
}

// String words the fact on one line.
func (f Fact) String() string { return f.toWords().String() }

func factOf(f words.Fact) Fact {
	var spans []Span
	for _, span := range f.Bundles {
		spans = append(spans, Span(span))
	}
	return Fact{
		Kind: FactKind(f.Kind), Depth: f.Depth, Subscription: f.Subscription, Package: f.Package, Channel: f.Channel,
		StartingCSV: f.StartingCSV, API: f.API, Catalogs: f.Catalogs, Bundles: spans, Requirement: f.Requirement,
		Reason: Reason(f.Reason), Err: f.Err, By: f.By, Missing: f.Missing,
	}
}

func (f Fact) toWords() words.Fact {
	var spans []words.Span
	for _, span := range f.Bundles {
		spans = append(spans, words.Span(span))
	}
	return words.Fact{
		Kind: words.Kind(f.Kind), Depth: f.Depth, Subscription: f.Subscription, Package: f.Package, Channel: f.Channel,
		StartingCSV: f.StartingCSV, API: f.API, Catalogs: f.Catalogs, Bundles: spans, Requirement: f.Requirement,
		Reason: reason.Reason(f.Reason), Err: f.Err, By: f.By, Missing: f.Missing,
	}
}
