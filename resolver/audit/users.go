package audit

import (
	"context"
	"slices"

	"github.com/bulkhead/bulkhead/catalog"
	"github.com/bulkhead/bulkhead/resolver"
	"github.com/bulkhead/bulkhead/resolver/finding"
	"github.com/bulkhead/bulkhead/resolver/internal/simulate"
)

const undecided = finding.Code(resolver.ReasonUndecided)

// user is a bundle installed, alone, with a subscription on a channel.
type user struct {
	channel string
	bundle  *catalog.Bundle
	listed  bool // by the audited catalog, and not only by the older one
}

// failure is one thing that goes wrong for one user. It has a refusal or a fault.
type failure struct {
	user
	code    finding.Code
	refusal *refusal
	fault   *fault
	atHead  bool // of an Uninstallable bundle
	inOlder bool // the budget ran out in the older catalog's own audit
}

// failureKey identifies a failure across catalogs.
type failureKey struct {
	code            finding.Code
	channel, bundle string
}

func (f failure) key() failureKey { return failureKey{f.code, f.channel, f.bundle.Name()} }

func (f failure) lacksProvider() bool {
	return f.refusal != nil && f.refusal.reason == resolver.ReasonMissingDependency
}

// outcomes are what resolution does to all the users of one package.
type outcomes struct {
	users  []user
	starts []*state // in step with users
	// refused has the users who are stranded, uninstallable or undecided, each once for each code.
	refused []failure
	has     map[failureKey]bool
}

func (r Request) followAll(ctx context.Context, pkg string, budget *simulate.Budget, users []user) (*outcomes, error) {
	o, f := &outcomes{users: users, has: map[failureKey]bool{}}, r.follower(pkg, budget)
	for _, u := range users {
		start, err := f.follow(ctx, u)
		if err != nil {
			return nil, err
		}
		o.starts = append(o.starts, start)
		o.add(failure{user: u, code: finding.Stranded, refusal: start.stranded})
		if !u.listed {
			continue
		}
		refused, err := f.refuses(ctx, u)
		if err != nil {
			return nil, err
		}
		o.add(failure{user: u, code: finding.Uninstallable, refusal: refused, atHead: refused != nil && f.head(u.channel) == u.bundle})
	}
	return o, nil
}

func (o *outcomes) add(f failure) {
	if f.refusal == nil {
		return
	}
	if f.refusal.reason == resolver.ReasonUndecided {
		f.code, f.atHead = undecided, false
	}
	if !o.has[f.key()] {
		o.refused, o.has[f.key()] = append(o.refused, f), true
	}
}

// users lists those of the audited catalog, and then those of the older one. A
// bundle that was rewritten is installed in both its forms, so it counts twice.
func (r Request) users(pkg string) (users []user) {
	for _, c := range validChannels(r.Catalog, pkg) {
		for _, b := range members(r.Catalog.Package(pkg), c) {
			users = append(users, user{channel: c.Name(), bundle: b, listed: true})
		}
	}
	for _, c := range validChannels(r.Since, pkg) {
		now := channelIn(r.Catalog, pkg, c.Name())
		for _, b := range members(r.Since.Package(pkg), c) {
			if now == nil || now.Err() != nil || now.Bundle(b.Name()) == nil || !sameProperties(b, now.Bundle(b.Name())) {
				users = append(users, user{channel: c.Name(), bundle: b})
			}
		}
	}
	return users
}

func channelIn(s *catalog.Snapshot, pkg, name string) *catalog.Channel {
	if s.Package(pkg) == nil {
		return nil
	}
	return s.Package(pkg).Channel(name)
}

func validChannels(s *catalog.Snapshot, pkg string) []*catalog.Channel {
	if s.Package(pkg) == nil {
		return nil
	}
	return slices.DeleteFunc(slices.Clone(s.Package(pkg).Channels()), func(c *catalog.Channel) bool { return c.Err() != nil })
}

// members returns the bundles of a channel's entries, less one with no name, which nobody can have.
func members(p *catalog.Package, c *catalog.Channel) (bundles []*catalog.Bundle) {
	for _, entry := range c.Entries() {
		if entry.Name != "" {
			bundles = append(bundles, p.Bundle(entry.Name))
		}
	}
	return bundles
}
