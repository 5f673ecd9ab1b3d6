package catalog

import (
	"cmp"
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

	_ [0]func()
}

// String names the item and its fault, on one line.
func (p Problem) String() string {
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
