package cause

import (
	"github.com/bulkhead/bulkhead/catalog"
	"github.com/bulkhead/bulkhead/resolver/internal/intake"
	"github.com/bulkhead/bulkhead/resolver/internal/reason"
)

// Cause is why a subscription does not simply get the best bundle on offer.
// Which fields are set follows from Reason, and from what it was offered.
type Cause struct {
	// Reason is empty if it moves, or is up to date.
	Reason reason.Reason
	// Passed are the offers that are better than what it ends with.
	Passed []intake.Offer

	// Near is what it could have meant, if something that it names is not there.
	Near Near
	// DeadEnd is why nothing upgrades its bundle, or the gap that makes its channel invalid.
	DeadEnd *DeadEnd
	// Skipped are bundles in its version range that its channel does not offer.
	Skipped []Skip
	// Doubt is why an outage sets it aside.
	Doubt *Doubt
	// Proof refutes its best candidate. It is nil if there was no time to find one.
	Proof *Proof

	// The rest is set only for an explanation.

	// Proofs refute the candidates that the solver refused, but for OthersFail.
	Proofs     []*Proof
	OthersFail []Located
	// Way leads out of a dead end through other channels, and back to its own.
	Way []Leg
}

// Near lists likely corrections, best first.
type Near struct {
	Catalogs []catalog.ID
	Packages []string
	Channels []string
	// Start is the entry that has the version of its startingCSV.
	Start *catalog.Bundle
	// Elsewhere is another catalog that has its package, with its channel if that is what is missing.
	Elsewhere *intake.Catalog
	// NoAdoption says that an unowned CSV was not even considered.
	NoAdoption bool
}

// DeadEnd has at most one of Head, Skipped, Twin and Next.
type DeadEnd struct {
	// Head is the newest head of its channels, if the installed bundle is newer still.
	Head *catalog.Bundle
	// Skipped are the entries that would upgrade it, if they were in the channel's order.
	Skipped []Skip
	// Twin is the entry that has its version under another name.
	Twin *catalog.Bundle
	// Next is the first entry after it, with its Edges. Gap says that the channel
	// lacks what that replaces, and that this lies between the two.
	Next  *catalog.Bundle
	Edges catalog.EntrySpec
	Gap   bool
	// Faulty is an edge of a later entry that had to be ignored, if there is no Gap.
	Faulty *catalog.Problem
	// Exit is another channel that does upgrade it, or nil.
	Exit *catalog.Channel
}

// Skip is a bundle that is in no order, with the entry that skips it. By is nil
// if none does, and no chain of replaces leads to it from a head.
type Skip struct {
	Located
	By *catalog.Bundle
}

// Leg is a switch of channel, to make when a bundle has been reached.
type Leg struct {
	At      *catalog.Bundle
	Channel *catalog.Channel
	// Midway says that the channel that it leaves would go on from At.
	Midway bool
}

// Doubt is a chain of requirements to a selection that depends on a failed catalog.
type Doubt struct {
	Catalog *intake.Catalog
	Chain   []Link
	// FromInstalled says that the chain starts at an installed bundle.
	FromInstalled bool
	// If the catalog need not provide anything, the selection has a Claim that is kept for Reserver.
	Claim    intake.Claim
	Reserver *intake.Subscription
}

// Link is one requirement in a chain.
type Link struct {
	Requirer    Located
	Requirement *catalog.Requirement
}

// Located is a bundle with its catalog, which is nil if it is installed.
type Located struct {
	*catalog.Bundle
	Catalog *intake.Catalog
}
