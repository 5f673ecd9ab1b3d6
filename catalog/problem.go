package catalog

import (
	"cmp"
	"errors"
	"strconv"

	"github.com/bulkhead/bulkhead/internal/text"
)

// ProblemReason says what kind of item a Problem is in. More may be added.
type ProblemReason string

// The kinds of content problem.
const (
	ProblemInvalidPackage        ProblemReason = "InvalidPackage"
	ProblemInvalidDefaultChannel ProblemReason = "InvalidDefaultChannel"
	ProblemInvalidChannel        ProblemReason = "InvalidChannel"
	ProblemInvalidEdge           ProblemReason = "InvalidEdge"
	ProblemStrandedEntry         ProblemReason = "StrandedEntry"
	ProblemInvalidBundle         ProblemReason = "InvalidBundle"
	ProblemInvalidDeprecation    ProblemReason = "InvalidDeprecation"
	ProblemMisspeltField         ProblemReason = "MisspeltField"
	ProblemInvalidRelatedImage   ProblemReason = "InvalidRelatedImage"
	ProblemInvalidMetadata       ProblemReason = "InvalidMetadata" // an icon, or olm.csv.metadata
	ProblemTemplate              ProblemReason = "Template"        // one that lies, unused, beside the catalog
)

// Problem is a fault in one item of a catalog that is otherwise usable.
type Problem struct {
	Reason ProblemReason
	// Package, Channel and Bundle locate the item, as far as they apply.
	Package string
	Channel string
	Bundle  string
	// Message says what is wrong with it.
	Message string
	// Rejected says that opm validate rejects the catalog for it, so that no registry would serve it.
	Rejected bool
	// Harmless says that it changes no resolution, and does not count against the catalog's health.
	Harmless bool
}

// String names the item and its fault, on one line.
func (p Problem) String() string {
	if p.Reason == ProblemTemplate {
		return text.Plain(p.Message) // it is in no package
	}
	s := "package " + strconv.Quote(p.Package)
	if p.Channel != "" {
		s += ", channel " + strconv.Quote(p.Channel)
	}
	if p.Bundle != "" {
		s += ", bundle " + strconv.Quote(p.Bundle)
	}
	return s + ": " + text.Plain(p.Message)
}

func (p Problem) compare(other Problem) int {
	return cmp.Or(
		cmp.Compare(p.Package, other.Package),
		cmp.Compare(p.Channel, other.Channel),
		cmp.Compare(p.Bundle, other.Bundle),
		cmp.Compare(p.Message, other.Message),
	)
}

// toleratedError is a fault that opm lets through, and that fails only when OLM resolves.
type toleratedError struct{ error }

func (e toleratedError) Unwrap() error { return e.error }

func tolerate(err error) error {
	if err == nil {
		return nil
	}
	return toleratedError{err}
}

// rejects reports whether opm rejects a catalog that has the fault.
func rejects(fault error) bool {
	_, tolerated := errors.AsType[toleratedError](fault)
	return !tolerated
}
