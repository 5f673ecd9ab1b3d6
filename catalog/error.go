package catalog

import (
	"context"
	"errors"

	"github.com/bulkhead/bulkhead/internal/document"
)

// Reason classifies what is wrong with a catalog. More may be added.
type Reason string

// The reasons for which a catalog fails.
const (
	ReasonNoLocation       Reason = "NoLocation"       // nothing says where its content is
	ReasonLoading          Reason = "Loading"          // its first read has not finished
	ReasonUnreachable      Reason = "Unreachable"      // its content could not be fetched
	ReasonTimeout          Reason = "Timeout"          // fetching took too long
	ReasonInvalidContent   Reason = "InvalidContent"   // its content could not be decoded
	ReasonTooLarge         Reason = "TooLarge"         // it exceeds one of the Limits
	ReasonConfigMapError   Reason = "ConfigMapError"   // its ConfigMap is missing or unreadable
	ReasonSpecInvalidError Reason = "SpecInvalidError" // its declaration makes no sense
)

// ReasonInvalidIntervalError is that of a catalog that serves with the default
// poll interval, because its own is invalid.
const ReasonInvalidIntervalError Reason = "InvalidIntervalError"

// Error is a failure to read a catalog.
type Error struct {
	Reason Reason
	// Status is the HTTP status or gRPC code with which a server refused, or zero.
	// The cache tells one failure from another by it.
	Status int
	// Err is the cause.
	Err error
}

// Error returns the cause's text, or the reason if there is no cause.
func (e *Error) Error() string {
	if e.Err == nil {
		return string(e.Reason)
	}
	return e.Err.Error()
}

// Unwrap returns the cause.
func (e *Error) Unwrap() error { return e.Err }

// ReasonOf classifies a source's error: by the Reason of the first *Error in its chain, else
// as ReasonTimeout or ReasonTooLarge if it is one, else as ReasonUnreachable.
// It returns "" for nil.
func ReasonOf(err error) Reason {
	if err == nil {
		return ""
	}
	if typed, ok := errors.AsType[*Error](err); ok && typed.Reason != "" {
		return typed.Reason
	}
	switch {
	case errors.Is(err, context.DeadlineExceeded):
		return ReasonTimeout
	case errors.Is(err, document.ErrTooLarge):
		return ReasonTooLarge
	default:
		return ReasonUnreachable
	}
}
