package document

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"sync"
	"sync/atomic"

	"github.com/go-json-experiment/json/jsontext"
	"golang.org/x/sync/semaphore"
)

// ErrTooLarge matches every error that reports an exceeded limit.
var ErrTooLarge = errors.New("over the limit")

// Limit is an ErrTooLarge that names the field of catalog.Limits to raise. Wrap
// it as in fmt.Errorf("the message is %w of %d bytes", ObjectBytes, limit).
type Limit string

// The limits.
const (
	CatalogBytes    Limit = "CatalogBytes"
	ObjectBytes     Limit = "ObjectBytes"
	AliasBytes      Limit = "AliasBytes"
	Depth           Limit = "Depth"
	ConstraintBytes Limit = "ConstraintBytes"
	CELCost         Limit = "CELCost"
)

func (Limit) Error() string { return ErrTooLarge.Error() }
func (Limit) Unwrap() error { return ErrTooLarge }

// Limits bound what a stream may hold, as the same fields of catalog.Limits do.
type Limits struct {
	CatalogBytes int64 // all streams that share a Budget, with aliases expanded
	ObjectBytes  int64
	AliasBytes   int64
	Depth        int
}

// values bounds the values in one object. Once parsed, each takes up to a few
// hundred bytes, however few it took to write.
func (l Limits) values() int64 { return max(l.ObjectBytes/32, 64<<10) }

func (l Limits) tooManyValues() error {
	return fmt.Errorf("an object is %w of %d values", ObjectBytes, l.values())
}

func (l Limits) objectTooLarge() error {
	return fmt.Errorf("an object is %w of %d bytes", ObjectBytes, l.ObjectBytes)
}

// pastParserDepth is how both parsers, which have no error value for it, refuse more than 10,000 levels.
const pastParserDepth = "exceeded max depth"

func (l Limits) tooDeep() error {
	return fmt.Errorf("nesting is %w of %d levels", Depth, l.Depth)
}

// Count returns how many bytes of data are among those of set. Counting
// punctuation bounds the values in a text without parsing it.
func Count(data []byte, set string) int64 {
	var n int
	for i := range len(set) {
		n += bytes.Count(data, []byte{set[i]})
	}
	return int64(n)
}

// Budget tracks streams, possibly concurrent, against one set of Limits.
type Budget struct {
	limits   Limits
	spent    atomic.Int64
	parsing  *semaphore.Weighted // values, so that all the streams together hold no more than one object may
	decoders sync.Pool           // so that a catalog of many files grows few buffers
}

// NewBudget returns a Budget with nothing spent.
func NewBudget(limits Limits) *Budget {
	b := &Budget{limits: limits, parsing: semaphore.NewWeighted(limits.values())}
	b.decoders.New = func() any { return new(jsontext.Decoder) }
	return b
}

func (b *Budget) spend(size int) error {
	if b.spent.Add(int64(size)) > b.limits.CatalogBytes {
		return fmt.Errorf("total size is %w of %d bytes", CatalogBytes, b.limits.CatalogBytes)
	}
	return nil
}

// admit runs parse once there is room for an object of that size and so many
// values. Size counts too, since a string can hold a manifest that is parsed in turn.
func (b *Budget) admit(ctx context.Context, size int, values int64, parse func() error) error {
	weight := min(max(values, int64(size)/8), b.limits.values())
	if err := b.parsing.Acquire(ctx, weight); err != nil {
		return ReadError{err}
	}
	defer b.parsing.Release(weight)
	return parse()
}

// ReadError says that the stream could not be read to its end, so that its
// content is not to blame.
type ReadError struct{ error }

func (e ReadError) Unwrap() error { return e.error }

// meter stops a parser that would otherwise buffer without bound.
type meter struct {
	ctx      context.Context
	r        io.Reader
	budget   *Budget
	returned []byte // read and paid for once, and to be read again
	object   int64  // bytes read since the last complete document or part
	err      error  // ends the stream; io.EOF if all is well
}

// readAhead bounds how far a parser can be past the document that it is reading.
const readAhead = 64 << 10

func (m *meter) nextObject() { m.object = 0 }

// failure returns what cut the stream short, if anything, in the object that starts on the line.
func (m *meter) failure(line int) error {
	switch {
	case m.err == io.EOF: //nolint:errorlint // a wrapped EOF is a cut connection
		return nil
	case errors.Is(m.err, ObjectBytes):
		return atLine(line, m.err)
	}
	return m.err
}

func (m *meter) Read(p []byte) (int, error) {
	if len(m.returned) > 0 {
		n := copy(p, m.returned)
		m.returned = m.returned[n:]
		return n, nil
	}
	if m.err == nil && m.ctx.Err() != nil {
		m.err = ReadError{m.ctx.Err()}
	}
	if m.err == nil && m.object-2*readAhead > m.budget.limits.ObjectBytes {
		m.err = m.budget.limits.objectTooLarge()
	}
	if m.err != nil {
		return 0, m.err
	}
	n, err := m.r.Read(p[:min(len(p), readAhead)])
	m.object += int64(n)
	m.err = err
	if err != nil && err != io.EOF {
		m.err = ReadError{err}
	}
	if over := m.budget.spend(n); over != nil {
		m.err = over
		return 0, over
	}
	return n, m.err
}
