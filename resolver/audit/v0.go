package audit

import (
	"context"
	"iter"
	"slices"
	"strconv"
	"time"

	"github.com/bulkhead/bulkhead/catalog"
	"github.com/bulkhead/bulkhead/resolver"
	"github.com/bulkhead/bulkhead/resolver/internal/simulate"
	"github.com/bulkhead/bulkhead/resolver/internal/upgrades"
)

// userSubscription names the subscription that a user starts with.
const userSubscription = "user"

var auditedID = catalog.ID{Namespace: "audited", Name: "catalog"}

// v0 is OLM v0.
type v0 struct {
	request  Request
	pkg      string
	budget   *simulate.Budget
	views    []catalog.View
	states   map[stateKey]*state
	installs map[user]move
}

// stateKey is a namespace as its last subscription, and the state of those before it.
type stateKey struct {
	rest      *state
	installed *catalog.Bundle
	channel   string
	created   time.Time
}

// userCreated dates the user's subscription. With no date it would count as newer than its own dependencies.
var userCreated = time.Unix(0, 0)

func newV0(r Request, pkg string, budget *simulate.Budget) *v0 {
	views := []catalog.View{{ID: auditedID, Snapshot: r.Catalog}}
	for i, snapshot := range r.Background {
		id := catalog.ID{Namespace: "background", Name: strconv.Itoa(i + 1)}
		views = append(views, catalog.View{ID: id, Priority: -1 - i, Snapshot: snapshot})
	}
	return &v0{request: r, pkg: pkg, budget: budget, views: views, states: map[stateKey]*state{}, installs: map[user]move{}}
}

// atLeastSome raises what is left of the budget to a thousandth of the whole, so that a hard user starves no easy one.
func (r Request) atLeastSome(left time.Duration) time.Duration { return max(left, r.Budget/1000) }

func (o *v0) head(channel string) *catalog.Bundle {
	return channelIn(o.request.Catalog, o.pkg, channel).Head()
}

func (o *v0) start(u user) *state {
	return o.intern(stateKey{installed: u.bundle, channel: u.channel, created: userCreated})
}

func (o *v0) intern(key stateKey) *state {
	s := o.states[key]
	if s == nil {
		s = &state{channel: key.channel, installed: key.installed}
		if key.rest != nil {
			s.channel, s.installed = key.rest.channel, key.rest.installed
		}
		o.states[key] = s
	}
	return s
}

// stateOf takes a namespace whose first subscription is the user's.
func (o *v0) stateOf(namespace resolver.Request) (s *state) {
	for _, sub := range namespace.Subscriptions {
		key := stateKey{rest: s, channel: sub.Channel, created: sub.Created}
		for _, in := range namespace.Installed {
			if in.Bundle.Name() == sub.CurrentCSV {
				key.installed = in.Bundle
			}
		}
		s = o.intern(key)
	}
	if len(namespace.Subscriptions) > 1 {
		s.namespace = &namespace
	}
	return s
}

func (o *v0) subscribe(channel string) *resolver.Request {
	return &resolver.Request{
		Catalogs: o.views, SATOnly: o.request.SATOnly,
		Subscriptions: []resolver.Subscription{{Name: userSubscription, Created: userCreated, Catalog: auditedID, Package: o.pkg, Channel: channel}},
	}
}

func (o *v0) namespaceOf(s *state) *resolver.Request {
	if s.namespace != nil {
		return s.namespace
	}
	alone := o.subscribe(s.channel)
	alone.Subscriptions[0].CurrentCSV, alone.Installed = s.installed.Name(), []resolver.Installed{{Bundle: s.installed}}
	return alone
}

func (o *v0) resolve(ctx context.Context, request *resolver.Request) (m move, err error) {
	var result *resolver.Result
	o.budget.Spend(func(left time.Duration) {
		request.Budget = o.request.atLeastSome(left)
		result, err = resolver.Resolve(ctx, *request)
	})
	if err != nil {
		return move{}, err
	}
	verdict, _ := result.Verdict(userSubscription)
	if upgrades.Undecided(result) { // even if only a dependency is: the user's verdict may rest on that
		return move{refusal: &refusal{reason: resolver.ReasonUndecided, installed: verdict.Installed}}, nil
	}
	if verdict.Reason != "" {
		m.refusal = &refusal{reason: verdict.Reason, installed: verdict.Installed, obstacle: verdict.Obstacle, request: request}
	}
	if len(result.Changes) > 0 {
		m.next = o.stateOf(request.After(result))
	}
	return m, nil
}

func (o *v0) refuses(ctx context.Context, u user) (*refusal, error) {
	m, err := o.install(ctx, u)
	return m.refusal, err
}

// install resolves a new subscription that starts at an entry of the audited catalog.
func (o *v0) install(ctx context.Context, u user) (move, error) {
	if len(u.bundle.Requirements()) == 0 && u.bundle.Err() == nil && !u.bundle.Withdrawn() && !o.request.SATOnly {
		return move{next: o.start(u)}, nil // most bundles leave nothing to decide
	}
	if m, known := o.installs[u]; known {
		return m, nil
	}
	request := o.subscribe(u.channel)
	request.Subscriptions[0].StartingCSV = u.bundle.Name()
	m, err := o.resolve(ctx, request)
	o.installs[u] = m
	return m, err
}

// upgrade is resolve, but for two cases in which the resolver would go through the
// whole channel, and so make an audit cost the square of its length.
func (o *v0) upgrade(ctx context.Context, s *state) (move, error) {
	c := channelIn(o.request.Catalog, o.pkg, s.channel)
	if c == nil || c.Err() != nil {
		return o.resolve(ctx, o.namespaceOf(s))
	}
	if c.BestSuccessor(s.installed) == nil && c.Head().Name() != s.installed.Name() {
		// The cause of a dead end is looked for only if it is to be reported.
		return move{refusal: &refusal{reason: resolver.ReasonNoUpgradePath, installed: s.installed, request: o.namespaceOf(s)}}, nil
	}
	if s.namespace != nil {
		return o.resolve(ctx, s.namespace)
	}
	// A lone bundle takes the first successor that can be installed. Its own requirements
	// go with it, so the namespace ends as after that install.
	for successor := range successors(c, s.installed) {
		m, err := o.install(ctx, user{channel: c.Name(), bundle: successor, listed: true})
		if err != nil || m.refusal == nil {
			return m, err
		}
		if m.refusal.reason == resolver.ReasonUndecided {
			break
		}
	}
	return o.resolve(ctx, o.namespaceOf(s))
}

// successors yields the best one first, and finds the rest only if they are asked for.
func successors(c *catalog.Channel, installed *catalog.Bundle) iter.Seq[*catalog.Bundle] {
	return func(yield func(*catalog.Bundle) bool) {
		if best := c.BestSuccessor(installed); best != nil && yield(best) {
			slices.Values(c.AppendSuccessors(nil, installed)[1:])(yield)
		}
	}
}
