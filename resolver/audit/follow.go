package audit

import (
	"context"
	"iter"
	"slices"
	"time"

	"github.com/bulkhead/bulkhead/catalog"
	"github.com/bulkhead/bulkhead/resolver"
)

// userSubscription names the subscription that a user starts with.
const userSubscription = "user"

// way is what lies ahead of a namespace, if nothing else happens.
type way struct {
	stranded            *refusal // nil if it ends up to date
	lostModes, lostAPIs *loss    // the first of each
	unknownModes        bool     // of its next upgrade
}

// refusal is a namespace in which the user's subscription is Held or Blocked.
type refusal struct {
	request resolver.Request
	verdict resolver.Verdict // of a dead end or a circle, only the Reason and Installed
}

// state is a namespace that some user reaches. Equal namespaces have one state,
// so that users share the rest of their way.
type state struct {
	reached bool
	ahead   *way // nil until it has been followed to its end
}

// stateKey is a namespace as its last subscription, and the state of those before it.
type stateKey struct {
	rest      *state
	installed *catalog.Bundle
	channel   string
	created   time.Time
}

// follower follows the users of one package.
type follower struct {
	audited   *catalog.Snapshot
	empty     resolver.Request
	pkg       string
	allowance *allowance
	states    map[stateKey]*state
	installs  map[user]move
}

func (f *follower) stateOf(request resolver.Request) (s *state) {
	for _, sub := range request.Subscriptions {
		key := stateKey{rest: s, channel: sub.Channel, created: sub.Created}
		for _, in := range request.Installed {
			if in.Bundle.Name() == sub.CurrentCSV {
				key.installed = in.Bundle
			}
		}
		if f.states[key] == nil {
			f.states[key] = new(state)
		}
		s = f.states[key]
	}
	return s
}

func (f *follower) subscribe(channel string) resolver.Request {
	request := f.empty
	// With no creation time it would count as newer than its own dependencies.
	request.Subscriptions = []resolver.Subscription{{Name: userSubscription, Created: time.Unix(0, 0), Catalog: auditedID, Package: f.pkg, Channel: channel}}
	return request
}

// alone returns the namespace that has just the user's bundle.
func (f *follower) alone(u user) resolver.Request {
	request := f.subscribe(u.channel)
	request.Subscriptions[0].CurrentCSV, request.Installed = u.bundle.Name(), []resolver.Installed{{Bundle: u.bundle}}
	return request
}

// move is what one resolution does to a namespace.
type move struct {
	refusal *refusal          // nil unless the user is Held or Blocked
	bundle  *catalog.Bundle   // the one that the user ends with
	after   *resolver.Request // nil if nothing changes
}

func (f *follower) resolve(ctx context.Context, request resolver.Request) (move, error) {
	result, err := f.allowance.resolve(ctx, request)
	if err != nil {
		return move{}, err
	}
	verdict, _ := result.Verdict(userSubscription)
	m := move{bundle: verdict.Bundle}
	if verdict.Reason != "" {
		m.refusal = &refusal{request, verdict}
	}
	if len(result.Changes) > 0 {
		m.after = new(request.After(result))
	}
	return m, nil
}

// install resolves a new subscription that starts at an entry of the audited catalog.
func (f *follower) install(ctx context.Context, u user) (move, error) {
	m, known := f.installs[u]
	if known {
		return m, nil
	}
	if len(u.bundle.Requirements()) == 0 && u.bundle.Err() == nil && !u.bundle.Withdrawn() && !f.empty.SATOnly {
		// Most bundles are like this, and leave nothing to decide.
		f.installs[u] = move{bundle: u.bundle, after: new(f.alone(u))}
		return f.installs[u], ctx.Err()
	}
	request := f.subscribe(u.channel)
	request.Subscriptions[0].StartingCSV = u.bundle.Name()
	m, err := f.resolve(ctx, request)
	f.installs[u] = m
	return m, err
}

// upgrade is resolve, but for two cases in which the resolver would go through the
// whole channel, and so make an audit cost the square of its length.
func (f *follower) upgrade(ctx context.Context, request resolver.Request, installed *catalog.Bundle) (move, error) {
	c := channelIn(f.audited, f.pkg, request.Subscriptions[0].Channel)
	if c == nil || c.Err() != nil {
		return f.resolve(ctx, request)
	}
	if c.BestSuccessor(installed) == nil && c.Head().Name() != installed.Name() {
		// The cause of a dead end is looked for only if it is to be reported.
		return move{refusal: &refusal{request, resolver.Verdict{Reason: resolver.ReasonNoUpgradePath, Installed: installed}}}, nil
	}
	if len(request.Subscriptions) > 1 {
		return f.resolve(ctx, request)
	}
	// A lone bundle takes the first successor that can be installed. Its own requirements
	// go with it, so the namespace ends as after that install.
	for successor := range successors(c, installed) {
		m, err := f.install(ctx, user{channel: c.Name(), bundle: successor, listed: true})
		if err != nil || m.refusal == nil {
			return m, err
		}
		if m.refusal.verdict.Reason == resolver.ReasonUndecided {
			break
		}
	}
	return f.resolve(ctx, request)
}

// successors finds all but the best only if that is not enough.
func successors(c *catalog.Channel, installed *catalog.Bundle) iter.Seq[*catalog.Bundle] {
	return func(yield func(*catalog.Bundle) bool) {
		if best := c.BestSuccessor(installed); best != nil && yield(best) {
			slices.Values(c.AppendSuccessors(nil, installed)[1:])(yield)
		}
	}
}

// follow resolves until nothing changes, or the namespace is one seen before.
func (f *follower) follow(ctx context.Context, u user) (way, error) {
	type step struct {
		state    *state
		from, to *catalog.Bundle // the same if only dependencies change
	}
	var steps []step
	request := f.alone(u)
	at, installed := f.stateOf(request), u.bundle
	for !at.reached {
		at.reached = true
		m, err := f.upgrade(ctx, request, installed)
		if err != nil {
			return way{}, err
		}
		if m.after == nil {
			at.ahead = &way{stranded: m.refusal}
			break
		}
		steps = append(steps, step{at, installed, m.bundle})
		request, installed = *m.after, m.bundle
		at = f.stateOf(request)
	}
	if at.ahead == nil { // the way has met itself, as when two packages' bundles have one name
		at.ahead = &way{stranded: &refusal{request, resolver.Verdict{Reason: ReasonEndlessUpgrades, Installed: installed}}}
	}
	for _, s := range slices.Backward(steps) {
		s.state.ahead = at.ahead.through(s.from, s.to)
		at = s.state
	}
	return *at.ahead, nil
}

// through returns the way that begins with an upgrade, and goes on as w.
func (w way) through(from, to *catalog.Bundle) *way {
	if from == to {
		return &w
	}
	modes, known := lostModes(from, to)
	w.unknownModes = !known
	if modes != nil {
		w.lostModes = &loss{to: to, modes: modes}
	}
	if apis := lostAPIs(from, to); apis != nil {
		w.lostAPIs = &loss{to: to, apis: apis}
	}
	return &w
}
