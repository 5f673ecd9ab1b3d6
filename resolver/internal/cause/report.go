// Package cause holds what diagnosis finds, as plain data with no trace of the
// solver. Messages, facts, long forms and remedies are derived from it alone.
package cause

import (
	"github.com/bulkhead/bulkhead/catalog"
	"github.com/bulkhead/bulkhead/resolver/internal/intake"
	"github.com/bulkhead/bulkhead/resolver/internal/reason"
)

// Report is the answer for a namespace, or for a part of one.
type Report struct {
	// Verdicts are in queue order.
	Verdicts []Verdict
	// Changes are in the order chosen.
	Changes  []Change
	Kept     []*catalog.Bundle
	Problems []Problem
	// Culprits are the failed catalogs behind any set-aside or waiver.
	Culprits []*intake.Catalog
}

// Verdict is the answer for one subscription.
type Verdict struct {
	*intake.Subscription
	// Taken is the offer that it moves to, or nil.
	Taken *intake.Offer
	// Provisional says that a failed catalog could change it.
	Provisional bool
	// Cause is nil if it gets the best that there is, and for certain.
	Cause *Cause
}

// Reason returns why it is held or blocked, or "".
func (v *Verdict) Reason() reason.Reason {
	if v.Cause == nil {
		return ""
	}
	return v.Cause.Reason
}

// Ending returns the bundle that it ends with, or nil.
func (v *Verdict) Ending() *catalog.Bundle {
	if v.Taken != nil {
		return v.Taken.Bundle
	}
	return v.Installed()
}

// Installed returns the bundle that it has now, or nil.
func (v *Verdict) Installed() *catalog.Bundle {
	if v.Install == nil {
		return nil
	}
	return v.Install.Bundle
}

// PassedOver returns the best bundle on offer, if it moves to another.
func (v *Verdict) PassedOver() *catalog.Bundle {
	if v.Taken == nil || v.Taken == &v.Offers[0] {
		return nil
	}
	return v.Offers[0].Bundle
}

// Awaiting returns the failed catalogs that could change a provisional verdict,
// given the culprits of its whole namespace.
func (v *Verdict) Awaiting(culprits []*intake.Catalog) []*intake.Catalog {
	switch {
	case !v.Provisional:
		return nil
	case v.Cause.Doubt != nil:
		return []*intake.Catalog{v.Cause.Doubt.Catalog}
	default:
		return culprits
	}
}

// Change is a bundle to install.
type Change struct {
	Bundle      *catalog.Bundle
	Catalog     *intake.Catalog
	Channel     *catalog.Channel
	RequiredBy  *catalog.Bundle
	Requirement *catalog.Requirement
	Provisional bool
	// Depth counts the requirements between it and its root, and Rank is that
	// root's place in the queue. Changes are chosen in that order.
	Depth, Rank int
}

// Problem is a fault that belongs to no subscription.
type Problem struct {
	Kind ProblemKind
	// Installs are those concerned.
	Installs    []*intake.Install
	Requirement *catalog.Requirement
	Claim       intake.Claim
	Catalog     *intake.Catalog
	Err         error
}

// ProblemKind says which fields of a Problem are set. Problems are listed in this order.
type ProblemKind uint8

// The kinds of problem.
const (
	PartlyParsed     ProblemKind = iota // Err
	Circle                              // Installs replace one another
	Clashing                            // two Installs share Claim
	NoProvider                          // nothing meets Requirement
	ExcludedProvider                    // only versions that the install rules out meet Requirement
	BlockedProvider                     // no provider of Requirement fits
	AwaitedProvider                     // Requirement waits for Catalog
	Unexamined                          // its requirements were not looked into
	Unsearched                          // Err kept a catalog from being searched for Requirement
)

// Waives reports whether it leaves some requirement of Installs[0] unenforced.
func (p Problem) Waives() bool { return p.Kind >= NoProvider && p.Kind <= Unexamined }
