// Package source holds what the catalog sources have in common.
package source

import (
	"context"
	"errors"
	"fmt"
	"regexp"

	"github.com/blang/semver/v4"

	"github.com/bulkhead/bulkhead/catalog"
	"github.com/bulkhead/bulkhead/internal/document"
	"github.com/bulkhead/bulkhead/internal/text"
)

// Errorf returns a *catalog.Error with a formatted cause.
func Errorf(reason catalog.Reason, format string, args ...any) error {
	return &catalog.Error{Reason: reason, Err: fmt.Errorf(format, args...)}
}

// StreamLimits returns the limits that bear on decoding.
func StreamLimits(l catalog.Limits) document.Limits {
	return document.Limits{CatalogBytes: l.CatalogBytes, ObjectBytes: l.ObjectBytes, AliasBytes: l.AliasBytes, Depth: l.Depth}
}

// TooLarge returns the error for something that exceeds so many bytes, which the limit would raise.
func TooLarge(what string, limit document.Limit, bytes int64) error {
	return Errorf(catalog.ReasonTooLarge, "%s is %w of %d bytes", what, limit, bytes)
}

// Changed returns the error for a bundle that its source no longer has as the snapshot does.
func Changed(b *catalog.Bundle) error {
	return Errorf(catalog.ReasonUnreachable, "bundle %q has changed since the catalog was read", b.Name())
}

// unprinted matches a URL's credentials and query, and the local end of a
// connection, whose port would make each repeat of one failure read differently.
var unprinted = regexp.MustCompile(`(//)[^/\s"]*@|\?(?:\\.|[^\s"])+|( tcp )\S+->`)

// Failure returns err as a source reports it: a *catalog.Error on one line,
// which starts with where and holds no credentials. Once ctx has ended, that
// is the cause, whatever it led to.
func Failure(ctx context.Context, where string, err error) error {
	const longest = 1024
	if ctx.Err() != nil {
		err = ctx.Err()
	}
	message := unprinted.ReplaceAllString(where+": "+err.Error(), "$1$2")
	failure := &catalog.Error{Reason: catalog.ReasonOf(err), Err: &reworded{text.Clip(text.Plain(message), longest), err}}
	if inner, typed := errors.AsType[*catalog.Error](err); typed {
		failure.Status = inner.Status
	}
	return failure
}

type reworded struct {
	message string
	cause   error
}

func (e *reworded) Error() string { return e.message }
func (e *reworded) Unwrap() error { return e.cause }

// StrictVersion respells a version such as "v1.2", which OLM tolerates in a
// CSV, as "1.2.0". It returns anything else unchanged.
func StrictVersion(version string) string {
	if parsed, err := semver.ParseTolerant(version); err == nil {
		return parsed.String()
	}
	return version
}
