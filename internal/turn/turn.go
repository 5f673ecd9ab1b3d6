// Package turn bounds how many catalogs are parsed at once. The cache attaches a
// gate to the context of each fetch. A source takes a turn to work on what has
// arrived, and holds none while it waits for more.
package turn

import (
	"context"
	"io"
)

// Gate holds a token for each turn that is being taken.
type Gate chan struct{}

// NewGate returns a gate that admits so many at once.
func NewGate(turns int) Gate { return make(Gate, turns) }

type gateKey struct{}

// Attach returns a context whose turns are taken at g.
func (g Gate) Attach(ctx context.Context) context.Context {
	return context.WithValue(ctx, gateKey{}, g)
}

// take waits for a turn, if ctx has a gate. The caller must call release once.
func take(ctx context.Context) (release func(), err error) {
	gate, gated := ctx.Value(gateKey{}).(Gate)
	if !gated {
		return func() {}, nil
	}
	select {
	case gate <- struct{}{}:
		return func() { <-gate }, nil
	case <-ctx.Done():
		return func() {}, ctx.Err()
	}
}

// Do runs work in a turn. It must neither wait for the network nor take another.
func Do(ctx context.Context, work func() error) error {
	release, err := take(ctx)
	defer release()
	if err != nil {
		return err
	}
	return work()
}

// Stream runs work on r in a turn, which it gives up during each read. Reads
// must not overlap, or outlast work.
func Stream(ctx context.Context, r io.Reader, work func(io.Reader) error) error {
	s := &stream{ctx: ctx, r: r, release: func() {}}
	defer func() { s.release() }()
	return work(s)
}

type stream struct {
	ctx     context.Context
	r       io.Reader
	release func()
}

func (s *stream) Read(p []byte) (int, error) {
	s.release()
	s.release = func() {}
	n, readErr := s.r.Read(p)
	release, err := take(s.ctx)
	s.release = release
	if err != nil {
		return 0, err
	}
	return n, readErr
}
