package audit

import (
	"context"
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
	verdict resolver.Verdict
	gist    string // of the verdict's message
}

// state is a namespace that some user reaches. Equal namespaces have one state,
// so that users share the rest of their way.
type state struct{ ahead *way }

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

// alone returns the namespace that has just that bundle.
func (f *follower) alone(channel string, b *catalog.Bundle) resolver.Request {
	request := f.subscribe(channel)
	request.Subscriptions[0].CurrentCSV, request.Installed = b.Name(), []resolver.Installed{{Bundle: b}}
	return request
}

// install returns why a new subscription cannot start at the user's bundle, or nil.
func (f *follower) install(ctx context.Context, u user) (*refusal, error) {
	request := f.subscribe(u.channel)
	request.Subscriptions[0].StartingCSV = u.bundle.Name()
	result, err := f.allowance.resolve(ctx, request)
	if err != nil {
		return nil, err
	}
	return refusalIn(request, result), nil
}

func refusalIn(request resolver.Request, result *resolver.Result) *refusal {
	verdict, _ := result.Verdict(userSubscription)
	if verdict.Reason == "" {
		return nil
	}
	return &refusal{request, verdict, gist(verdict.Message)}
}

// follow resolves until nothing changes, or the namespace is one seen before.
// That ends, since every subscription names a channel and moves only up its order.
func (f *follower) follow(ctx context.Context, u user) (way, error) {
	type step struct {
		state    *state
		from, to *catalog.Bundle // the same if only dependencies change
	}
	var steps []step
	request := f.alone(u.channel, u.bundle)
	at := f.stateOf(request)
	for at.ahead == nil {
		if to := f.plainUpgrade(request); to != nil {
			steps = append(steps, step{at, request.Installed[0].Bundle, to})
			request = f.alone(u.channel, to)
			at = f.stateOf(request)
			continue
		}
		result, err := f.allowance.resolve(ctx, request)
		if err != nil {
			return way{}, err
		}
		if len(result.Changes) == 0 {
			at.ahead = &way{stranded: refusalIn(request, result)}
			break
		}
		verdict, _ := result.Verdict(userSubscription)
		steps = append(steps, step{at, verdict.Installed, verdict.Bundle})
		request = request.After(result)
		at = f.stateOf(request)
	}
	for _, s := range slices.Backward(steps) {
		s.state.ahead = at.ahead.through(s.from, s.to)
		at = s.state
	}
	return *at.ahead, nil
}

// plainUpgrade returns the best successor of a lone bundle, if nothing can stand in
// its way. The resolver would choose it too, but only after listing all the others:
// where skipRanges are wide, that costs the square of the channel's length in all.
func (f *follower) plainUpgrade(request resolver.Request) *catalog.Bundle {
	c := channelIn(f.audited, f.pkg, request.Subscriptions[0].Channel)
	if c == nil || len(request.Installed) > 1 || request.SATOnly {
		return nil
	}
	best := c.BestSuccessor(request.Installed[0].Bundle)
	if best == nil || len(best.Requirements()) > 0 || best.Err() != nil || best.Withdrawn() {
		return nil
	}
	return best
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
