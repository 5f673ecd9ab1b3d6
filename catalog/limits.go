package catalog

import (
	"cmp"
	"errors"

	"github.com/bulkhead/bulkhead/internal/document"
)

// Limits bound what a catalog may cost to read and use. A zero field takes its
// default. Exceeding one of the first four fails the catalog with
// ReasonTooLarge; exceeding another spoils only the bundle concerned.
type Limits struct {
	// CatalogBytes bounds the whole catalog, after decompression. With 64 MiB more, it
	// also bounds an estimate of the memory that its items take. Default: 1 GiB.
	CatalogBytes int64
	// ObjectBytes bounds one JSON object, YAML document or gRPC message, and a 32nd of
	// it (65,536 at least) the values in the first two. Default: 32 MiB.
	ObjectBytes int64
	// AliasBytes bounds what one document's YAML aliases expand to. Default: 8 MiB.
	AliasBytes int64
	// Depth bounds the nesting of objects and lists. Default: 512; at most 10,000.
	Depth int
	// ConstraintBytes bounds one olm.constraint value, and a 32nd of it the terms
	// of one CEL rule. Default: 128 KiB.
	ConstraintBytes int
	// CELCost bounds one evaluation of a CEL rule, in CEL's cost units. Testing
	// all of a catalog's bundles may cost a hundred times that. Default: 100,000.
	CELCost uint64
}

// WithDefaults returns l with each zero field set to its default.
func (l Limits) WithDefaults() Limits {
	return Limits{
		CatalogBytes:    cmp.Or(l.CatalogBytes, 1<<30),
		ObjectBytes:     cmp.Or(l.ObjectBytes, 32<<20),
		AliasBytes:      cmp.Or(l.AliasBytes, 8<<20),
		Depth:           cmp.Or(l.Depth, 512),
		ConstraintBytes: cmp.Or(l.ConstraintBytes, 128<<10),
		CELCost:         cmp.Or(l.CELCost, 100_000),
	}
}

func (l Limits) stream() document.Limits {
	return document.Limits{CatalogBytes: l.CatalogBytes, ObjectBytes: l.ObjectBytes, AliasBytes: l.AliasBytes, Depth: l.Depth}
}

// LimitOf returns the name of the field, of Limits or of a source, that err
// reports as exceeded, such as "ObjectBytes", or "" if there is none.
func LimitOf(err error) string {
	limit, _ := errors.AsType[document.Limit](err)
	return string(limit)
}
