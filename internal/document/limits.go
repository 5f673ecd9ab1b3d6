package document

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"sync/atomic"

	"github.com/go-json-experiment/json/jsontext"
)

// ErrTooLarge is wrapped by every error that reports an exceeded limit.
var ErrTooLarge = errors.New("over the limit")

// Limits bound what a stream may hold, as the same fields of catalog.Limits do.
type Limits struct {
	CatalogBytes int64 // all streams that share a Budget, with aliases expanded
	ObjectBytes  int64
	AliasBytes   int64
	Depth        int
}

// Budget tracks streams, possibly concurrent, against one set of Limits.
type Budget struct {
	limits Limits
	spent  atomic.Int64
}

// NewBudget returns a Budget with nothing spent.
func NewBudget(limits Limits) *Budget { return &Budget{limits: limits} }

func (b *Budget) spend(size int) error {
	if b.spent.Add(int64(size)) > b.limits.CatalogBytes {
		return fmt.Errorf("total size is %w of %d bytes", ErrTooLarge, b.limits.CatalogBytes)
	}
	return nil
}

func (l Limits) objectTooLarge() error {
	return fmt.Errorf("an object is %w of %d bytes", ErrTooLarge, l.ObjectBytes)
}

// pastParserDepth is how both parsers, which have no error value for it, refuse more than 10,000 levels.
const pastParserDepth = "exceeded max depth"

func (l Limits) tooDeep() error {
	return fmt.Errorf("nesting is %w of %d levels", ErrTooLarge, l.Depth)
}

// check tests one well-formed JSON value.
func (l Limits) check(value jsontext.Value) error {
	if int64(len(value)) > l.ObjectBytes {
		return l.objectTooLarge()
	}
	if bytes.Count(value, []byte("{"))+bytes.Count(value, []byte("[")) <= l.Depth {
		return nil
	}
	dec := jsontext.NewDecoder(bytes.NewBuffer(value), Lenient)
	for _, err := dec.ReadToken(); err == nil; _, err = dec.ReadToken() {
		if dec.StackDepth() > l.Depth {
			return l.tooDeep()
		}
	}
	return nil
}

// ReadError says that the stream could not be read to its end, so that its
// content is not to blame.
type ReadError struct{ error }

func (e ReadError) Unwrap() error { return e.error }

// meter stops a parser that would otherwise buffer without bound.
type meter struct {
	ctx    context.Context
	r      io.Reader
	budget *Budget
	object int64 // bytes read since the last complete document
	lines  int
	done   bool
	err    error
}

// readAhead bounds how far a parser can be past the document that it is reading.
const readAhead = 64 << 10

func (m *meter) nextObject() { m.object = 0 }

func (m *meter) Read(p []byte) (int, error) {
	if m.err == nil && m.ctx.Err() != nil {
		m.err = ReadError{m.ctx.Err()}
	}
	if m.err == nil && m.object-2*readAhead > m.budget.limits.ObjectBytes {
		m.err = atLine(m.lines+1, m.budget.limits.objectTooLarge())
	}
	if m.err != nil {
		return 0, m.err
	}
	n, err := m.r.Read(p[:min(len(p), readAhead)])
	m.object += int64(n)
	m.lines += lines(p[:n])
	// Only a bare EOF is the end of the stream; a wrapped one is a cut connection.
	if m.done = err == io.EOF; err != nil && !m.done {
		m.err = ReadError{err}
	}
	if over := m.budget.spend(n); over != nil {
		m.err = over
		return 0, over
	}
	return n, err
}
