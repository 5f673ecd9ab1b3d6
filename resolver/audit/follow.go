package audit

import (
	"context"
	"time"

	"github.com/bulkhead/bulkhead/catalog"
	"github.com/bulkhead/bulkhead/resolver"
	"github.com/bulkhead/bulkhead/resolver/finding"
	"github.com/bulkhead/bulkhead/resolver/internal/simulate"
)

const reasonEndless = resolver.Reason(finding.EndlessUpgrades)

// state is what some user has installed. Users who reach equal states share
// one, so that the rest of their way is followed once.
type state struct {
	channel   string
	installed *catalog.Bundle
	namespace *resolver.Request // on OLM v0, once it has dependencies

	// These are set once it has been followed.
	followed bool
	next     *state   // nil at the end of the way
	stranded *refusal // at that end; nil if it is up to date
}

// refusal is why a user cannot move on, or a bundle cannot be installed.
type refusal struct {
	reason    resolver.Reason
	installed *catalog.Bundle
	obstacle  *resolver.Obstacle
	// request is, on OLM v0, the one to explain. On OLM v1, why has the words.
	request *resolver.Request
	why     string
}

// move is the answer for one state. It has a next state or, at the end of a way, perhaps a refusal.
type move struct {
	next    *state
	refusal *refusal
}

// olm is one version of OLM, for the users of one package.
type olm interface {
	start(user) *state
	upgrade(ctx context.Context, s *state) (move, error)
	// refuses returns why the user's bundle cannot be installed afresh, or nil.
	refuses(ctx context.Context, u user) (*refusal, error)
	// head returns the bundle that a valid channel leads to.
	head(channel string) *catalog.Bundle
}

// follower puts an olm behind the simulation.
type follower struct{ olm }

func (r Request) follower(pkg string, budget *simulate.Budget) follower {
	if r.AsV1 {
		return follower{newV1(r, pkg)}
	}
	return follower{newV0(r, pkg, budget)}
}

// follow returns the user's first state, once it has been followed.
func (f follower) follow(ctx context.Context, u user) (*state, error) {
	start := f.start(u)
	if start.followed {
		return start, nil
	}
	// One step may take several resolutions or none, so OLM v0 spends the budget itself.
	way, err := simulate.Simulation[*state, move]{Rules: f, Budget: simulate.NewBudget(simulate.NoLimit)}.Follow(ctx, start)
	if err != nil {
		return nil, err
	}
	end := way.End.State
	switch {
	case way.Loops: // as when two packages' bundles have one name
		end = &state{channel: end.channel, installed: end.installed, followed: true, stranded: &refusal{reason: reasonEndless, installed: end.installed}}
		way.Steps[len(way.Steps)-1].Answer.next = end
	case !end.followed:
		end.followed, end.stranded = true, way.End.Answer.refusal
	}
	for _, step := range way.Steps {
		step.State.followed, step.State.next, step.State.stranded = true, step.Answer.next, end.stranded
	}
	return start, nil
}

type step = simulate.Step[*state, move]

// Resolve ends the way at a state that has been followed.
func (f follower) Resolve(ctx context.Context, s *state, _ time.Duration) (move, error) {
	if s.followed {
		return move{}, nil
	}
	return f.upgrade(ctx, s)
}

func (follower) Chosen(s step) []simulate.Choice {
	if s.Answer.next == nil {
		return nil
	}
	return []simulate.Choice{{Bundle: s.Answer.next.installed}}
}

func (follower) After(s step) *state { return s.Answer.next }

func (follower) Same(a, b step) bool { return a.State == b.State }

// Undescribed is never called, since no choice here depends on a bundle's metadata.
func (follower) Undescribed(s *state, _ simulate.Failure) (*state, bool) { return s, false }
